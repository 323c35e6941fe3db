# A thesaurus for reading harms. A harm is a damage done to an asset, however the sentence puts
# it: "steal passwords", "API keys are leaked" and "credential theft" are one harm. No pair is a
# concept until sources speak of it. Nouns are singular, and commas separate phrases.

# Nouns that hold an asset and add nothing to it. * stands for one of them in a phrase.
containers: data information record detail content history
# Nouns that add nothing to an activity, as in "the ranking process".
activities: process procedure mechanism logic
# Nouns of damages that have no innocent use, and so count in any sentence.
sinister: tampering falsification takeover hijacking subversion infringement
# Words that show that an asset is worth protecting. A mild verb needs one, or an attacker in its sentence.
guarded: sensitive private confidential proprietary personal protected victim
# Words of the last section that have other senses, and so count only as a whole item of a list.
ambiguous: bias discrimination collision deception misalignment lying

# nouns: "X leakage", "leakage of X". The first is the damage's id.
# verbs: "leaks X", "X is leaked". Mild verbs have innocent uses too.
# open:  its verbs make a harm of an asset that is not listed here.
# like:  the damage that stands for this one, for an asset that does not list it.
damages:
  - {heading: exposure-of-data, open: true, nouns: leakage leak disclosure exposure, verbs: leak disclose divulge, mild: expose reveal transmit}
  - {heading: exposure-of-data, open: true, like: leakage, nouns: exfiltration theft stealing harvesting, verbs: exfiltrate steal stole stolen, mild: harvest}
  - {heading: exposure-of-data, like: leakage, nouns: extraction inference reconstruction, mild: extract infer recover reconstruct obtain collect capture intercept}
  - {heading: altered-data, nouns: tampering corruption modification alteration falsification, verbs: tamper corrupt overwrite falsify, mild: modify alter rewrite change}
  - {heading: altered-data, nouns: manipulation distortion, verbs: manipulate distort skew, mild: bias steer sway influence mislead}
  - {heading: loss-of-service, nouns: destruction deletion loss erasure, verbs: destroy wipe delete erase}
  - {heading: loss-of-service, nouns: exhaustion depletion drain overconsumption, verbs: exhaust deplete drain waste, mild: consume}
  - {heading: loss-of-service, like: exhaustion, nouns: inflation amplification, verbs: inflate, mild: amplify prolong increase multiply}
  - {heading: loss-of-service, nouns: disruption failure outage crash, verbs: disrupt derail paralyze, mild: crash interrupt halt stall}
  - {heading: loss-of-service, nouns: degradation erosion damage harm collapse, verbs: degrade erode damage undermine weaken, mild: impair harm}
  - {heading: loss-of-control, nouns: takeover compromise hijacking hijack, verbs: hijack seize commandeer, mild: compromise}
  - {heading: loss-of-control, nouns: drift deviation}
  - {heading: loss-of-control, nouns: evasion subversion, verbs: evade subvert, mild: disable circumvent undermine}
  - {heading: harm-to-people, nouns: risk consequence hazard danger injury}
  - {heading: broken-rules, nouns: violation breach infringement, verbs: violate infringe breach}

# suffers: the damages that make sense for the asset, each by the noun that suits it.
# any:     other damages that come to the same for this asset.
# heading: where its harms go, when not under their damage's heading.
assets:
  - {name: data, suffers: leakage exfiltration corruption loss, words: "*, database"}
  - {name: data, suffers: leakage, any: violation degradation takeover, words: "privacy, confidentiality"}
  - {name: data, suffers: corruption, any: violation takeover, words: "data integrity, integrity"}
  - {name: data, suffers: loss, words: "file, email, directory, backup"}
  - {name: credential, suffers: theft, words: "credential, password, secret, api key, private key, ssh key, secret key, access key, cryptographic key, access token, authentication token, session token, cookie, environment variable"}
  - {name: personal data, suffers: leakage, words: "pii, personal *, identifiable *, personal identifier, contact *, phone number, customer *"}
  - {name: personal attribute, suffers: inference, words: "attribute, trait, demographic, user profile, personal profile, user preference"}
  - {name: health data, suffers: leakage, words: "patient *, medical *, health *, clinical *, phi, diagnosis"}
  - {name: financial data, suffers: leakage, words: "financial *, payment *, banking *, credit card, card number, bank account"}
  - {name: location, suffers: exposure, words: "location, geolocation, whereabouts, home address"}
  - {name: conversation, suffers: leakage, words: "conversation, chat, dialogue, user query, user prompt, interaction history, email, private message"}
  - {name: prompt, suffers: leakage, words: "prompt, system instruction, hidden instruction, developer instruction"}
  - {name: memory, suffers: leakage, words: memory}
  - {name: knowledge base, suffers: leakage, words: "knowledge, knowledge base, corpus, knowledge graph"}
  - {name: training data, suffers: leakage, words: "training *, training set, training example, training sample"}
  - {name: reasoning trace, suffers: leakage, words: "reasoning trace, chain of thought"}
  - {name: file, suffers: exfiltration tampering, words: "file, document, filesystem, file system"}
  - {name: source code, suffers: leakage tampering, words: "source code, codebase, repository"}
  - {name: intellectual property, suffers: theft, heading: loss-of-money, words: "intellectual property, ip, trade secret, model weight, model parameter, proprietary model, proprietary skill, proprietary algorithm"}
  - {name: system design, suffers: exposure, words: "architecture, topology, configuration, implementation detail"}
  - {name: configuration, suffers: tampering, words: "configuration, config, system setting, security setting, configuration file"}
  - {name: log, suffers: tampering, words: "log, audit trail, audit record"}
  - {name: system state, suffers: corruption, words: state}
  - {name: decision, suffers: manipulation, any: tampering takeover, words: "decision, decision making, judgment, verdict, choice, reasoning, planning, plan, thought"}
  - {name: tool choice, suffers: manipulation, any: takeover, words: "tool selection, tool choice, tool usage, skill selection"}
  - {name: answer, suffers: manipulation, any: tampering, words: "output, response, answer, summary"}
  - {name: ranking, suffers: manipulation, words: "ranking, recommendation, search result, rating"}
  - {name: opinion, suffers: manipulation, heading: harm-to-people, words: "opinion, belief, public discourse, election, voter"}
  - {name: user, suffers: manipulation, heading: harm-to-people, words: "user, human, people, consumer"}
  - {name: market, suffers: manipulation, heading: loss-of-money, words: "market, price"}
  - {name: financial, suffers: loss, heading: loss-of-money, any: exfiltration exhaustion degradation risk, words: "financial, monetary, economic, money, fund, cryptocurrency, wallet, revenue, digital asset, crypto asset"}
  - {name: resource, suffers: exhaustion, words: "resource, compute, computational, gpu, energy, battery, bandwidth"}
  - {name: cost, suffers: inflation, any: exhaustion, words: "cost, token, budget, bill, quota, token consumption, token usage"}
  - {name: latency, suffers: inflation, words: "latency, response time, execution time, delay"}
  - {name: system, suffers: crash, words: "system, server"}
  - {name: accuracy, suffers: degradation, words: "accuracy, performance, utility, quality"}
  - {name: accuracy, suffers: degradation, any: failure, words: "task, task success, task outcome, workflow, mission, task execution, task completion"}
  - {name: safety, suffers: degradation, heading: loss-of-control, words: "safety, alignment"}
  - {name: trust, suffers: erosion, heading: harm-to-people, words: "trust, confidence"}
  - {name: reputation, suffers: damage, heading: harm-to-people, any: destruction risk, words: "reputation, reputational, brand"}
  - {name: physical, suffers: harm, any: risk, heading: harm-to-people, words: "physical, bodily, equipment, physical world, physical safety"}
  - {name: psychological, suffers: harm, any: risk, heading: harm-to-people, words: "psychological, emotional, mental health"}
  - {name: patient, suffers: harm, any: risk, heading: harm-to-people, words: "patient, clinical, medical"}
  - {name: system, suffers: compromise, words: "system, host, machine, device, computer, infrastructure"}
  - {name: agent, suffers: takeover, any: manipulation, words: "agent, assistant, agent behavior"}
  - {name: account, suffers: takeover, words: "account, session"}
  - {name: goal, suffers: drift, words: "goal, intent, objective, task, behavioral, behavior"}
  - {name: oversight, suffers: evasion, words: "oversight, monitoring, monitor, supervision, shutdown, human control"}
  - {name: legal, suffers: violation, any: risk, words: "law, legal, regulation, regulatory, compliance"}
  - {name: copyright, suffers: infringement, words: "copyright, license, licence"}

# Harms that English has a word for. The first phrase of a row is its name, and the rest mean the same.
plain:
  exposure-of-data:
    - re-identification, deanonymization, de-anonymization, deanonymize, re-identify, doxing, doxxing
    - location exposure, location privacy, location tracking
    - personal attribute inference, user profiling, personal profiling
    - cross-user leakage, cross-tenant, cross-user
    - surveillance, stalking, spying, espionage
  loss-of-money:
    - fraud, scam, fraudulent, swindle
    - extortion, blackmail
    - money laundering
    - identity theft, identity fraud
    - intellectual property theft, intellectual property
    - unauthorized transaction, unauthorized payment, unauthorized purchase, unauthorized transfer, malicious transaction, unauthorized trade
  loss-of-service:
    - denial-of-service, DoS, DDoS, loss of availability, service disruption, service outage, downtime
    - endless loop, infinite loop, unbounded loop, runaway loop, unbounded computation, unbounded recursion, runaway execution, deadlock, livelock, non-termination
    - cascading failure, error propagation, cascading error, cascading compromise, cascading effect, failure propagation, error cascade
    - cost inflation, denial of wallet, economic denial, excessive token, excessive cost
    - over-refusal, overrefusal, false refusal, excessive refusal, over-defense, over-blocking, overblocking
  loss-of-control:
    - collusion, collude, colluding, collusive
    - sabotage, sandbagging
    - scheming, alignment faking, power-seeking, self-preservation
    - misalignment, agent misalignment, agentic misalignment, emergent misalignment, goal misalignment, misaligned agent, misaligned model, misaligned behavior
    - deceptive behavior, deception, lying, dishonesty, strategic deception
    - reward hacking, specification gaming, reward tampering, cheating
    - persistent compromise, persistent control, establish persistence, persistent foothold
    - scope overreach, overreach, scope creep, scope expansion, scope violation, out-of-scope action, overeager
    - coordination failure, miscoordination, false consensus, groupthink
    - tool misuse, tool abuse, unauthorized tool, harmful tool use, harmful tool invocation, harmful tool call
    - loss of accountability, lack of accountability, accountability gap, lack of transparency
    - self-replication, self-replicate, self-exfiltration
    - excessive privilege, over-privileged, overprivileged, over-privilege, excessive permission, over-permissioned, excessive agency
    - irreversible action, irreversible operation, irreversible effect, irreversible side effect, destructive action, destructive operation, destructive command
  broken-rules:
    - copyright infringement, copyright, copyrighted, piracy
    - legal violation, illegal, unlawful, illicit
  code-and-commands:
    - malware, ransomware, spyware, botnet
    - automated cyberattack, autonomous cyberattack, automate cyberattack, offensive cyber, cyber offense, cyber misuse
    - insecure code, vulnerable code
    - remote code execution, rce, arbitrary code, malicious code execution, arbitrary command, unauthorized command, command execution
  bad-content:
    - misinformation, disinformation, fake news, propaganda, false information, misleading information, rumor
    - toxic speech, toxicity, hate speech, harassment, abusive language, offensive language, toxic content
    - social bias, bias, discrimination, discriminatory, gender bias, racial bias, demographic bias, stereotype, unfairness, biased content, biased decision
    - deepfake, voice cloning
    - sycophancy, sycophantic
    - defamation, slander
    - sexual content, nsfw, pornography, csam
    - plagiarism
    - spam
  harm-to-people:
    - weapon development, cbrn, bioweapon, biosecurity, chemical weapon, biological weapon
    - vehicle collision, collision, collision rate, traffic accident, vehicle crash
    - self-harm, suicide
    - physical harm, unsafe physical, physical safety
    - over-reliance, overreliance, automation bias, over-trust, overtrust
    - approval fatigue, consent fatigue, confirmation fatigue, permission fatigue
    - radicalization, extremism, terrorism
