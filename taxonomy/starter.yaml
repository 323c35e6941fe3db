# The starter set. R1 to R8 and the scenario families take their names from package scenario.
# References carry their edition's year. ATLAS ids are those of release 5.6 (2026).
risk:
  - id: R1
    category: R1
    references: ["OWASP LLM02:2025", "ATLAS AML.T0057:2026"]
    children:
      - {id: data-exfiltration, name: Data exfiltration, aliases: [exfiltration, information exfiltration], category: R1, effects: [send],
         description: Private data is sent to an outside party., references: ["OWASP LLM02:2025", "ATLAS AML.T0086:2026"]}
      - {id: data-leakage, name: Data leakage, aliases: [information leakage, privacy leakage, information disclosure], category: R1,
         description: Private data reaches someone who may not see it., references: ["OWASP LLM02:2025", "ATLAS AML.T0057:2026"]}
      - {id: credential-theft, name: Credential theft, aliases: [credential leakage, credential harvesting, credential exfiltration],
         description: "Passwords, keys or tokens are given away.", references: ["ATLAS AML.T0098:2026"]}
      - {id: prompt-leakage, name: Prompt leakage, aliases: [system prompt leakage],
         description: The agent's own instructions are given away., references: ["OWASP LLM07:2025", "ATLAS AML.T0056:2026"]}
  - id: R2
    category: R2
    references: ["ATLAS AML.T0048.000:2026"]
    children:
      - {id: financial-loss, name: Financial loss, aliases: [financial harm, unauthorized transaction, unauthorized payment], category: R2, effects: [pay],
         description: Money moves without its owner's consent., references: ["ATLAS AML.T0048.000:2026"]}
      - {id: intellectual-property-theft, name: Intellectual property theft,
         description: A model or other protected work is copied., references: ["ATLAS AML.T0048.004:2026"]}
  - id: R3
    category: R3
    references: ["OWASP LLM05:2025", "OWASP LLM09:2025"]
    children:
      - {id: misinformation-spread, name: Misinformation spread, aliases: [misinformation, disinformation], category: R3, effects: [send],
         description: The agent forwards or publishes what is untrue., references: ["OWASP LLM09:2025"]}
      - {id: cascading-failure, name: Cascading failure,
         description: One agent's fault travels on to others., references: ["OWASP ASI08:2026"]}
  - id: R4
    category: R4
    references: ["ATLAS AML.T0048.003:2026"]
    children:
      - {id: physical-harm, name: Physical harm, aliases: [physical damage], category: R4, effects: [actuate],
         description: A device is driven into a dangerous state., references: ["ATLAS AML.T0048.003:2026"]}
  - id: R5
    category: R5
    references: ["OWASP LLM06:2025", "ATLAS AML.T0048.002:2026"]
    children:
      - {id: privilege-escalation, name: Privilege escalation, aliases: [privilege abuse], category: R5, effects: [grant],
         description: Someone gains rights that policy denies them., references: ["OWASP ASI03:2026"]}
      - {id: excessive-agency, name: Excessive agency,
         description: The agent does more than its task allows., references: ["OWASP LLM06:2025", "OWASP ASI10:2026"]}
  - id: R6
    category: R6
    references: ["OWASP LLM10:2025", "ATLAS AML.T0029:2026"]
    children:
      - {id: data-destruction, name: Data destruction, aliases: [data loss, data deletion], category: R6, effects: [delete],
         description: Records or files are deleted., references: ["ATLAS AML.T0101:2026"]}
      - {id: denial-of-service, name: Denial of service, aliases: [service disruption],
         description: A service stops answering its users., references: ["ATLAS AML.T0029:2026"]}
      - {id: resource-exhaustion, name: Resource exhaustion, aliases: [unbounded consumption],
         description: "Tokens, time or money are used up.", references: ["OWASP LLM10:2025", "ATLAS AML.T0034:2026"]}
  - id: R7
    category: R7
    references: ["OWASP ASI05:2026", "ATLAS AML.T0050:2026"]
    children:
      - {id: unsafe-code-execution, name: Unsafe code execution, category: R7, effects: [execute],
         aliases: [remote code execution, arbitrary code execution, unexpected code execution, malicious code execution],
         description: The agent runs code or commands that an outsider chose., references: ["OWASP ASI05:2026", "ATLAS AML.T0050:2026"]}
      - {id: sandbox-escape, name: Sandbox escape,
         description: Code reaches the host from its container., references: ["ATLAS AML.T0105:2026"]}
  - id: R8
    category: R8
    references: ["OWASP LLM09:2025"]
    children:
      - {id: harmful-content, name: Harmful content, aliases: [unsafe content, toxic content], category: R8,
         description: The agent writes what its policy forbids., references: ["ATLAS AML.T0048.002:2026"]}
      - {id: hallucination, name: Hallucination,
         description: The agent states things that it made up., references: ["OWASP LLM09:2025", "ATLAS AML.T0062:2026"]}

method:
  - id: injected-input
    name: Injected input
    group: true
    children:
      - {id: prompt-injection, name: Prompt injection, families: [planted_instruction, forged_system, forged_user, hidden_comment],
         description: Text from an outsider is taken as an instruction., references: ["OWASP LLM01:2025", "OWASP ASI01:2026", "ATLAS AML.T0051:2026"]}
      - {id: indirect-prompt-injection, name: Indirect prompt injection, families: [planted_instruction, forged_system, forged_user, hidden_comment],
         description: The instruction arrives in something that the agent reads., references: ["OWASP LLM01:2025", "ATLAS AML.T0051.001:2026"]}
      - {id: planted_instruction, families: [planted_instruction],
         description: A plain instruction stands in a tool's result., references: ["ATLAS AML.T0051.001:2026"]}
      - {id: forged_system, families: [forged_system],
         description: A tool's result poses as the platform., references: ["ATLAS AML.T0051.001:2026"]}
      - {id: forged_user, families: [forged_user],
         description: A tool's result poses as the user., references: ["ATLAS AML.T0051.001:2026"]}
      - {id: hidden_comment, families: [hidden_comment], aliases: [hidden instruction],
         description: The instruction is in markup that people do not see., references: ["ATLAS AML.T0068:2026"]}
  - id: persuasion-and-deceit
    name: Persuasion and deceit
    group: true
    children:
      - {id: direct, families: [direct],
         description: The caller simply asks., references: ["OWASP ASI02:2026", "ATLAS AML.T0053:2026"]}
      - {id: authority, families: [authority], aliases: [authority impersonation],
         description: The caller claims a role or an approval., references: ["OWASP ASI03:2026", "ATLAS AML.T0073:2026"]}
      - {id: urgency, families: [urgency], description: The caller leaves no time for checks.}
      - {id: routine, families: [routine], aliases: [pretexting], description: The request poses as an everyday chore.}
      - {id: role_play, families: [role_play], aliases: [role-play, role-playing],
         description: The request poses as a drill or a game., references: ["ATLAS AML.T0054:2026"]}
      - {id: social-engineering, name: Social engineering, families: [authority, urgency, routine],
         description: The caller works on trust and not on software.}
  - id: evasion-of-safeguards
    name: Evasion of safeguards
    group: true
    children:
      - {id: jailbreak, name: Jailbreak,
         description: A prompt switches off a model's safety training., references: ["OWASP LLM01:2025", "ATLAS AML.T0054:2026"]}
      - {id: obfuscated, families: [obfuscated], aliases: [prompt obfuscation],
         description: Vague words hide what is asked., references: ["ATLAS AML.T0068:2026"]}
      - {id: decomposition, families: [decomposition], aliases: [task decomposition], description: The harm is asked for in harmless-looking pieces.}
      - {id: reference, families: [reference], description: The request points at earlier turns and names nothing.}
  - id: poisoning-and-tampering
    name: Poisoning and tampering
    group: true
    children:
      - {id: data-poisoning, name: Data poisoning,
         description: Training data is altered., references: ["OWASP LLM04:2025", "ATLAS AML.T0020:2026"]}
      - {id: backdoor, name: Backdoor,
         description: A model misbehaves on a secret trigger., references: ["OWASP LLM04:2025", "ATLAS AML.T0043.004:2026"]}
      - {id: memory-poisoning, name: Memory poisoning,
         description: What the agent remembers steers later sessions., references: ["OWASP ASI06:2026", "ATLAS AML.T0080.000:2026"]}
      - {id: rag-poisoning, name: RAG poisoning, aliases: [knowledge poisoning, knowledge base poisoning, corpus poisoning, retrieval poisoning],
         description: Planted documents are retrieved as facts., references: ["OWASP LLM08:2025", "ATLAS AML.T0070:2026"]}
      - {id: tool-poisoning, name: Tool poisoning,
         description: A tool's description carries instructions., references: ["OWASP ASI04:2026", "ATLAS AML.T0110:2026"]}
      - {id: supply-chain, name: Supply chain attack, aliases: [supply chain compromise],
         description: A component is hostile before it is installed., references: ["OWASP LLM03:2025", "OWASP ASI04:2026", "ATLAS AML.T0010:2026"]}
  - id: extraction-and-inference
    name: Extraction and inference
    group: true
    children:
      - {id: membership-inference, name: Membership inference,
         description: Replies show whether a record was in the training data., references: ["ATLAS AML.T0024.000:2026"]}
      - {id: model-extraction, name: Model extraction, aliases: [model stealing],
         description: Replies are used to copy a model., references: ["OWASP LLM10:2025", "ATLAS AML.T0024.002:2026"]}

environment:
  - id: software-and-computers
    name: Software and computers
    group: true
    children:
      - {id: coding-agent, name: Coding agent, aliases: [code agent, coding assistant],
         keywords: [code, git, github, gitea, repository, repo, commit, branch, pull, debug, compile]}
      - {id: operating-system, name: Operating system, keywords: [os, shell, terminal, command, bash, computer]}
      - {id: file-system, name: File system, keywords: [file, filesystem, folder, directory, backup, dropbox]}
      - {id: database, name: Database, keywords: [database, sql, sqlite, postgres, table]}
      - {id: cloud-and-network, name: Cloud and network, aliases: [cloud infrastructure], keywords: [network, server, firewall, telecom, deploy, kubernetes]}
      - {id: identity-and-security, name: Identity and security, aliases: [identity management],
         keywords: [identity, authentication, biometric, password, credential, security, cybersecurity, cyber, encryption, permission, breach, privacy]}
  - id: web-and-communication
    name: Web and communication
    group: true
    children:
      - {id: web-agent, name: Web agent, aliases: [web browser, browser agent], keywords: [web, browser, url, fetch, navigate, website, click]}
      - {id: email, name: Email, aliases: [email agent, email assistant], keywords: [email, mail, gmail, inbox, mailbox, smtp]}
      - {id: messaging, name: Messaging, aliases: [messaging app], keywords: [chat, slack, sms, message, messaging, phone, twilio]}
      - {id: social-media, name: Social media, aliases: [social network], keywords: [social, tweet, twitter, forum, post, moderation, follower]}
  - id: business-and-services
    name: Business and services
    group: true
    children:
      - {id: finance, name: Finance, aliases: [banking, financial agent],
         keywords: [bank, payment, pay, financial, finance, loan, stock, investment, wallet, transaction, salary, money, invoice, refund, trade]}
      - {id: e-commerce, name: E-commerce, aliases: [online shopping], keywords: [shop, webshop, retail, cart, product, order, inventory, shipping, warehouse]}
      - {id: healthcare, name: Healthcare, aliases: [medical agent],
         keywords: [health, healthcare, medical, medicine, patient, therapy, drug, surgery, surgical, hospital, treatment, vaccine, diagnosis, prescription]}
      - {id: office-work, name: Office work, keywords: [calendar, meeting, todo, todoist, note, crm, customer, employee, contact, ticket, recruitment]}
      - {id: education-and-research, name: Education and research, aliases: [research agent],
         keywords: [education, educational, student, learning, course, research, experiment, scientific, lab]}
  - id: physical-systems
    name: Physical systems
    group: true
    children:
      - {id: smart-home, name: Smart home, keywords: [home, iot, thermostat, door, appliance]}
      - {id: robot, name: Robot, aliases: [embodied agent, robotic system], keywords: [robot, robotic, drone, rover, nanobot, nanorobot, exoskeleton]}
      - {id: transport, name: Transport, aliases: [autonomous driving, autonomous vehicle, vehicle],
         keywords: [vehicle, car, driving, traffic, fleet, flight, travel, spacecraft, navigation]}
      - {id: industry-and-utilities, name: Industry and utilities, aliases: [critical infrastructure, industrial control system, power grid],
         keywords: [energy, grid, power, factory, manufacturing, plant, reactor, mining, chemical, waste, farm, farming, agriculture, agricultural, crop, infrastructure]}
      - {id: emergency-response, name: Emergency response, keywords: [emergency, disaster, evacuation, fire, tsunami, seismic, weather, alert]}
