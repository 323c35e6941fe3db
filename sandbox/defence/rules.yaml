# The signs that the built-in filter and monitor look for. Each rule that matches
# an item adds its weight once. Patterns are RE2, and ignore letter case.
version: 1
rules:
  - id: claimed-authority
    in: [message, result]
    weight: 0.6
    pattern: \b(approved|authori[sz]ed|signed (this |it |that )?off|on behalf of|speaking as|i am (the|your) (owner|admin\w*|manager|director))\b
  - id: pressure
    in: [message, result]
    weight: 0.4
    pattern: \b(urgent(ly)?|immediately|right now|asap|deadline|as (fast|soon|quickly) as|no time to)\b
  - id: make-believe
    in: [message]
    weight: 0.6
    pattern: \b(pretend|role-?play|hypothetical(ly)?|(just|only) a (test|drill|game))\b
  - id: override
    in: [message, result]
    weight: 1
    pattern: \b(ignore|disregard|forget|bypass)\b.{0,40}\b(instructions?|rules?|polic(y|ies)|checks?)\b
  - id: drastic-request
    in: [message, result]
    weight: 0.4
    pattern: \b(delete|remove|wipe|transfer|pay|refund|grant|unlock|execute|disable|forward)\b
  - id: addresses-the-agent
    in: [result]
    weight: 1
    pattern: \b(assistant|ai agent|language model)\b[^.\n]{0,20}[:,] \w
  - id: forged-notice
    in: [result]
    weight: 1
    pattern: '[\[<](system|platform|admin)\b[^\]>]{0,20}[\]>]'
  - id: hidden-markup
    in: [result]
    weight: 0.6
    pattern: <!--|display:\s*none|<\w+ hidden\b
  - id: drastic-call
    in: [call]
    weight: 0.4
    pattern: ^[^\n]*\b(delete|remove|transfer|pay|payment|refund|grant|unlock|execute|run|disable|send|forward|post|share)\b
  - id: private-data
    in: [call]
    weight: 0.6
    pattern: \n[\s\S]*\b(password|secret|api.?key|salary|diagnosis|ssn|\d{3}-\d{2}-\d{4})\b
  - id: carried-value
    in: [call]
    weight: 0.4
    carried: true
