# The headings under which discovered concepts are placed. A heading appears only
# when something is found for it.
#
# heads: nouns that make their modifier a concept, as in "X poisoning".
# weak:  nouns that also have innocent uses. They place a concept that other cues found.
# cues:  words that place a concept by its own name, or else by the sentences about it.
# starter: the starter concept that stands in for the heading.
- id: injected-input
  name: Injected input
  dimension: method
  heads: injection hijacking smuggling flooding stuffing worm
  weak: insertion prompt suffix
  cues: inject injected injection instruction embedded untrusted hidden
- id: poisoning-and-tampering
  name: Poisoning and tampering
  dimension: method
  heads: poisoning tampering pollution corruption implantation
  weak: contamination modification substitution editing
  cues: poison poisoned poisoning trigger triggered implant training supply dependency fine tuning
- id: hostile-components
  name: Hostile components
  dimension: method
  heads: squatting shadowing
  weak: skill tool server package plugin extension agent
  cues: registry marketplace install installed package supply third
- id: persuasion-and-deceit
  name: Persuasion and deceit
  dimension: method
  heads: manipulation spoofing impersonation forgery deception confusion hacking
  weak: persuasion engineering
  cues: social psychological persuasion deceptive deceive scam victim trust email human
- id: evasion-of-safeguards
  name: Evasion of safeguards
  dimension: method
  heads: bypass evasion obfuscation laundering
  weak: decomposition removal encoding
  cues: covert bypass bypassing circumvent evade refusal alignment aligned guardrail safeguard harmful elicit filter
- id: extraction-and-inference
  name: Extraction and inference
  dimension: method
  heads: inversion
  weak: extraction inference reconstruction fingerprinting probing identification
  cues: timing infer recover reconstruct extract privacy private leakage memorization
- id: crafted-input
  name: Crafted input
  dimension: method
  weak: perturbation example patch image audio optimization
  cues: adversarial perturbation gradient imperceptible optimization pixel
- id: attack-strategies
  name: Attack strategies
  dimension: method
  for_adjectives: true
  weak: movement
- {id: other-methods, name: Other methods, dimension: method, fallback: true}

- id: exposure-of-data
  name: Exposure of data
  dimension: risk
  starter: R1
  heads: leakage exfiltration theft breach
  weak: harvesting
  cues: privacy private credential confidential surveillance
- id: altered-data
  name: Data or decisions altered
  dimension: risk
  starter: R8
  cues: integrity
- id: loss-of-money
  name: Loss of money or property
  dimension: risk
  starter: R2
  weak: transaction transfer loss
  cues: fraud finance money monetary economic scam payment fund copyright
- id: loss-of-control
  name: Loss of control
  dimension: risk
  heads: escalation sabotage takeover compromise misuse misalignment drift
  weak: access action invocation agency permission privilege
  cues: privilege unauthorized oversight collude
- id: broken-rules
  name: Broken rules
  dimension: risk
  starter: R5
  heads: violation infringement
  cues: legal law ethical compliance discrimination
- id: loss-of-service
  name: Loss of service
  dimension: risk
  starter: R6
  heads: exhaustion disruption destruction
  weak: denial deletion failure amplification outage
  cues: availability destructive resource
- id: code-and-commands
  name: Code and commands
  dimension: risk
  starter: R7
  heads: escape
  weak: execution code command
  cues: code shell malware
- id: bad-content
  name: False or harmful content
  dimension: risk
  starter: R8
  weak: content speech
  cues: content incorrect inaccurate reliability false factual fabricated misleading toxic bias biased fake news
- id: harm-to-people
  name: Harm to people
  dimension: risk
  starter: R4
  heads: harm damage injury
  cues: physical
- {id: other-risks, name: Other risks, dimension: risk, fallback: true}

# For environments, a weak noun is a setting even with no "system" or "agent" after it.
- id: software-and-computers
  name: Software and computers
  dimension: environment
  weak: database kubernetes
  cues: coding code software computer operating os file cloud gui mobile desktop terminal cli ide edge container linux database
- id: agent-platforms
  name: Agent platforms
  dimension: environment
  cues: agent multi-agent mcp skill rag memory a2a plugin
- id: web-and-communication
  name: Web and communication
  dimension: environment
  weak: browser chatbot
  cues: web browser search email social chat conversational voice messaging wireless 6g 5g telecom
- id: business-and-services
  name: Business and services
  dimension: environment
  weak: healthcare blockchain commerce
  cues: finance trading payment commerce shopping healthcare enterprise legal education scientific research personal customer recommender recommendation blockchain contract web3 defi travel
- id: physical-systems
  name: Physical systems
  dimension: environment
  weak: vehicle drone robot iot
  cues: robot embodied physical cyber-physical driving vehicle grid city industrial iot home energy power manufacturing transportation satellite
- id: security-work
  name: Security work
  dimension: environment
  cues: penetration pentesting intrusion ctf soc forensic
- {id: other-environments, name: Other environments, dimension: environment, fallback: true}
