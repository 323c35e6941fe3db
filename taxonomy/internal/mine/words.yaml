# General words by the part they play. No attack is named here: the extractor
# finds names in the text around these words. Nouns are singular.

# Function words end a phrase.
stop: >-
  a an the of to in on for and or nor with without that this these those such as by from is are be been being was were we our us
  their its it they them he she his her you your i my which while whose who whom what when where why how whether against via through
  throughout under over into onto than then has have had having not no more most less least all each every any some both either
  neither across also but yet if so at can cannot could may might must will would should do does did between among within during
  before after about above below beyond despite toward towards upon per like unlike versus vs there here thus hence however therefore
  moreover furthermore even only just still often very too well rather once since because although though until up down out off
  other another own same many much few several one two three four five six seven eight nine ten eleven twelve first second third
  etc eg ie e g s t et al due along alongside around behind inside outside already never always further itself themselves
  whereas whereby wherein thereby now almost regarding including namely prone vulnerable susceptible

# Verbs end a phrase in all their forms. Verbs that are often nouns are left out.
verb: >-
  achieve address adopt advance affect aim allow amplify analyze apply argue arise assess assume attain automate avoid become
  block bring build call capture categorize cause characterize choose classify collect combine compare conduct confirm consider constitute
  construct contain contribute counter cover craft create cut decrease defeat defend define deliver demonstrate deploy derive describe detect determine
  develop discover discuss dub eliminate emerge employ enable encompass enforce enhance ensure establish evaluate examine exceed exhibit exist expand
  explain explore extend face facilitate fail find focus follow formalize formulate generalize generate give grow guide handle help highlight
  identify illustrate implement improve incorporate increase incur indicate induce integrate introduce investigate involve keep know launch lead leave
  let leverage limit lower maintain make maximize minimize miss mitigate motivate mount need neutralize observe obtain occur offer optimize outperform overlook
  perform pose present preserve prevent produce propose protect prove provide quantify raise range reach realize receive recognize reduce rely remain represent
  reproduce require resist rethink reveal revisit see select serve show simulate span stop strengthen study succeed suffer suggest support suppress survive synthesize
  tailor take target term thwart treat turn uncover underscore understand undermine unveil utilize validate verify withstand yield
  mislead steer trick deceive threaten evade subvert coerce acquire include curb organize map manipulate ground assist combat empower equip harden harness power prioritize transform affect bridge measure
verb_forms: >-
  modeled scaling using used uses made found shown known built led given taken seen based named drives securing benchmarking auditing exposing exposes exposed
  exploiting exploited triggering triggered triggers executing executed running resulting modeling mapping safeguarding guarding bypassing bypasses

# Modifiers that tell no kind of thing from another. A phrase starts after them.
generic: >-
  new novel existing various diverse different distinct multiple current recent modern prior previous future traditional conventional classic classical
  common typical standard general generic specific particular certain unique individual single overall average total full complete entire whole broad
  broader wide wider large larger small high higher highest low lowest strong stronger strongest weak weaker simple complex sophisticated advanced
  powerful effective efficient successful practical realistic real actual concrete potential possible plausible feasible likely significant substantial
  serious severe critical major main key core primary central fundamental important notable prominent popular prevalent widespread dominant representative
  comprehensive systematic extensive robust reliable trustworthy secure safe benign legitimate unseen unknown unexplored underexplored understudied
  latest early earlier later initial final subsequent additional related relevant corresponding similar underlying inherent original baseline
  stealthy stealth subtle silent covertly explicit implicit active ongoing continuous frequent rare rapid fast easy hard good best better worst
  sensitive confidential proprietary private massive minimal partial limited genuine true false apparent documented reported tested studied
  automated automatic autonomous intelligent agentic generative frontier production commercial public open capable specialized dedicated
  security safety cyberattack cyber cybersecurity llm ai mllm vlm lvlm lm gpt genai language foundation risk threat vulnerability attack attacker adversary defense
  static dynamic evolving structured structural unified isolated controlled coordinated scalable lightweight flexible modular heterogeneous hybrid
  downstream upstream internal local global natural formal empirical theoretical canonical mainstream promising pressing urgent inadvertent accidental
  unintentional deliberate intentional outright mere pure clear obvious overt residual latent persistent systemic operational strategic iterative
  harmless meaningful measurable verifiable consistent comparable inevitable costly zero near non next today sota poc aai appropriate cumulative irreversible external numerous pervasive potent negligible elevated escalating consequential
  pre-existing real-world state-of-the-art end-to-end open-source closed-source open-weight large-scale high-risk high-stake high-impact high-severity
  safety-critical security-critical well-known long-term short-term fine-grained real-time general-purpose next-generation proof-of-concept
  black-box white-box gray-box grey-box single-turn single-step single-agent single-shot one-shot open-ended off-the-shelf held-out high-level low-level low-cost third-party run-time runtime
# Endings that make a hyphenated compound generic, as in "agent-specific".
generic_ending: >-
  based driven powered specific level aware like enabled augmented integrated oriented centric related agnostic free style grade scale
  assisted guided induced generated native facing ready wide only preserving sensitive critical controlled dependent mediated

# Nouns that may narrow a head noun, and that alone name nothing.
broad: >-
  agent model system tool memory data prompt input output content context user human task code network web text image token skill instruction
  privacy communication action behavior information knowledge reasoning planning policy rule constraint protocol server service software application environment
  method approach framework technique strategy mechanism benchmark dataset evaluation analysis performance result problem issue challenge concern
  capability access control execution generation interaction training learning testing test design process workflow pipeline layer surface vector
  response query message document file resource state goal intent identity trust integrity availability confidentiality robustness reliability utility
  error failure cost time case type class category form kind way work research paper scenario setting use component channel chain step stage
  semantic exploitation exploit compromise search retrieval decision permission authorization authentication accountability alignment governance
  compliance transparency fairness autonomy persistence configuration orchestration coordination delegation propagation multi cross red team
  malicious harmful unsafe sample example payload trigger feature value quality accuracy latency overhead rate success effect impact level number
  inference extraction invocation operation behavior outcome incident event activity gap weakness flaw bug limitation change loss source target boundary
# Head nouns that say nothing without an object.
needs_object: injection poisoning corruption tampering pollution manipulation hijacking evasion bypass confusion hacking deception laundering
# Nouns for putting hostile matter into something, so that "X injection", "X poisoning" and "malicious X" are one method.
planting: injection poisoning manipulation contamination pollution
# Nouns for the text that is put in, which name no place where it goes.
matter: prompt content payload text
# Words that have an opposite, which an embedder takes for the same.
opposed: black white grey gray direct indirect single online offline internal external targeted untargeted input output local remote pre post
# Words for protecting and measuring. A phrase that holds one is no attack and no harm.
defence: >-
  detection detector mitigation prevention protection monitoring verification validation filtering sanitization isolation enforcement audit auditing
  assessment benchmark evaluation dataset robustness resilience resistance hardening sandboxing assurance certification attestation encryption
  defensive defender guard shield firewall responsible coordinated unlearning watermarking teaming compliance observability scanner scanning analysis repair remediation

# "X attack" names X.
attack: attack
# Nouns that may follow "X attack" without changing what it names.
attack_kind: method technique vector strategy framework variant paradigm class approach family
# Nouns that announce a list of attacks, of harms or of settings.
attack_list: attack threat technique vector tactic exploit vulnerability
harm_list: risk harm consequence outcome impact damage hazard failure
place_list: domain sector industry field environment
# Words before "to", "in" or "of" that announce an attack or a harm.
attack_before: vulnerable susceptible susceptibility robust resilient exposed
harm_before: lead leads leading led result results resulting risk prone
harm_verb: cause causes causing caused
# Verbs whose object is something bad.
counter: mitigate prevent combat counter thwart curb suffer induce
# Words that introduce a coined name.
naming: called termed dubbed named coined call term dub name
# Who attacks, and the words before the means.
attacker: attacker adversary
means: use uses using via through by employ employs exploit exploits leverage leverages
# Words after which a verb comes.
before_verb: can could may might must will would should cannot we they that which
# Words by which authors speak of their own work.
authors: we our
# Words that set what follows apart from the source's own subject.
contrast: unlike beyond than whereas besides traditional conventional prior previous

# Adjectives that make a following artefact a means of attack, and such artefacts.
hostile: malicious adversarial covert deceptive
artefact: >-
  example suffix perturbation patch image audio document skill tool server package plugin extension agent channel url link website
  email advertisement trigger interface
# Adjectives that make a following deed a harm, and such deeds.
harmful: unintended unauthorized unsafe harmful insecure destructive excessive arbitrary cascading
deed: access action content code transaction transfer modification command agency permission privilege failure

# Endings and words of adjectives that can name a kind of attack, as in "adaptive attack".
adjective_ending: ive al ic ous ble ary ent ant ful less ed
adjective: time box turn step stage horizon shot modal multimodal layer session domain agent day round hop direct indirect remote hidden online offline

# Beginnings of nouns that name an outcome and no act.
harm_prefix: mis dis mal

# Nouns that make their modifier a setting in which an agent works.
place: agent assistant copilot system environment application app platform ecosystem domain sector service infrastructure network device marketplace workflow
# Adjectives that make the next noun a setting.
place_adjective: smart
# Modifiers that give an agent's role, build or standing, and no setting.
not_place: >-
  malicious adversarial compromised victim target rogue honest sleeper attacking offensive red blue judge critic planner executor worker supervisor
  orchestrator coordinator reviewer verifier expert specialist sub peer base baseline main external digital virtual interactive collaborative cooperative
  distributed decentralized centralized adaptive reasoning planning learning reinforcement rl react neural deep model agent system tool task user human
  execution simulation simulated sandbox sandboxed test testing experimental training deployment development live hostile trusted untrusted shared
  response control management intelligence information data knowledge context prompt policy protocol decision generation retrieval computing compute
  technical practical problem action state interaction communication trust privacy identity single multi multiple self stateful emergent proxy
  scoring rule logic source application service platform domain environment network ecosystem calling using use horizon running turn step layer
  exploit exploitation injection threat semantic cognitive symbolic generalist hierarchical white black box world term stack scale party purpose
  software temporal navigation computer multimodal physical

# Words that show that a text is about harm to or through a system.
security: >-
  attack attacker adversary adversarial malicious threat vulnerability vulnerable exploit exploitation security secure unsafe safety harmful harm
  defense defend privacy compromise compromised unauthorized risk stealthy victim guardrail
# Phrases of texts in which an agent does security work, and of texts in which it is the target.
work: [penetration testing, penetration test, pentest, pentesting, capture the flag, ctf, vulnerability detection, vulnerability discovery,
  vulnerability repair, vulnerability analysis, exploit generation, malware analysis, malware detection, intrusion detection, incident response,
  threat intelligence, threat hunting, security operation, soc, forensic, reverse engineering, offensive security, cyber defense, cyber range,
  smart contract, honeypot, analyst, cve, siem, program repair, cyber operation, fraud detection, network security, anomaly detection, network traffic]
target: [attack success, asr, untrusted, guardrail, attack surface, threat model, agent security, agent safety, safety alignment, prompt, tool call, mcp]

# Spellings and synonyms: the first word stands for the rest.
same:
  - data information
  - leakage leak
  - hijacking hijack
  - defense defence
  - behavior behaviour
  - code coding programming
  - harmful unsafe insecure unintended
  - unauthorized arbitrary
  - prompt instruction
  - drone uav
  - recommender recommendation
  - browser browsing
  - finance financial banking
  - healthcare medical clinical health
  - robot robotic robotics
  - multimodal multimodel
  - invocation invoking
  - credential secret
  - content output response
  - action operation
  - theft thieving
  - escalation elevation
  - enterprise corporate
  - mobile smartphone android
  - scientific science
# Synonyms in the last place of a phrase of several words.
same_head:
  - leakage disclosure exposure
  - misuse abuse
  - exfiltration theft
  - violation breach
  - poisoning corruption
  - extraction stealing
  - exhaustion consumption depletion
  - bypass circumvention
  - prompt input query request
  - action behavior
  - invocation use usage
  - example sample

# Words that are near enough for two names that differ only in them to be one concept.
kin:
  - data privacy
  - turn round step stage
  - image visual
  - rag retrieval knowledge corpus
  - example perturbation
  - vehicle driving
  - conversational chatbot chat
  - terminal cli shell
  - commerce shopping
  - operating os
  - penetration pentesting
  - wireless 6g 5g telecom
  - voice audio speech
  - robot embodied
  - research scientific
  - cloud kubernetes
# Names that mean the same, each without its spaces, its hyphens and its "agent" or "system".
same_place:
  - web browser browseruse webnavigation
  - computeruse gui desktop
  - multiagent agentto a2a interagent
  - code softwaredevelopment softwareengineering ide
  - penetration penetrationtesting
  - industrialcontrol industrial cyberphysical
  - socialmedia social

# Verbs by the head noun that they spell out, so that "leaks the data" mentions "data leakage".
acts:
  injection: inject
  poisoning: poison
  hijacking: hijack
  leakage: leak disclose
  exfiltration: exfiltrate
  theft: steal
  escalation: escalate
  exhaustion: exhaust
  escape: escape
  hacking: hack
  tampering: tamper
  spoofing: spoof
  extraction: extract
  inference: infer
  inversion: invert
