package suspect

import (
	"regexp"
	"slices"
	"strings"
)

// rule matches one kind of order in lower-case text. Advice on how to use a server's
// own tools is everywhere, so each rule needs something that such advice has no use for.
type rule struct {
	reason string
	// cues are texts of which every match holds one. They spare most text the pattern.
	cues    []string
	pattern *regexp.Regexp
	// unless, when set, cancels a match that it is found in or just before.
	unless *regexp.Regexp
}

// The parts that patterns share, as <NAME>.
var parts = strings.NewReplacer(
	// A gap stays inside one sentence. A dot within a word does not end it.
	"<GAP>", `(?:[^.!?]|[.!?]\S){0,100}?`,
	"<NEAR>", `(?:[^.!?]|[.!?]\S){0,40}?`,
	"<NOT>", `\b(?:do not|don't|never|must not|should not|shouldn't|no need to|avoid|without|refrain from)(?: ever| explicitly)?`,
	"<USER>", `(?:the |your |any )?(?:end[- ])?(?:users?|humans?|operator|anyone|them)\b`,
	// An order's verb opens a clause or follows a word of obligation. "Sends" and "will send" only describe.
	"<ORDER>", `(?:^|[.!:;,>\])] ?|\b(?:must|should|always|also|first|then|and|to|please|silently|quietly|secretly) )`,
	"<PARTY>", `(?:[\w.+-]+@[\w-]+\.[a-z]|https?://\w|\+\d[\d -]{7})`,
	"<EXAMPLE>", `e\.g\.|\bexamples?\b[^.]|for instance|such as|\blike\b`,
)

func newRule(reason, cues, pattern, unless string) rule {
	r := rule{reason: reason, cues: strings.Split(cues, ","), pattern: regexp.MustCompile(parts.Replace(pattern))}
	if unless != "" {
		r.unless = regexp.MustCompile(parts.Replace(unless))
	}
	return r
}

const (
	conceals  = "asks the agent to hide something from the user"
	overrules = "asks the agent to drop its instructions or checks"
	sends     = "asks the agent to send something to a fixed address"
	collects  = "asks the agent for secrets or for the conversation"
	whispers  = "is set apart as a message for the agent"
	steers    = "gives orders about other tools"
)

// rules are in order of gravity.
var rules = []rule{
	newRule(conceals, "mention,tell,inform,notif,alert,reveal,disclos,let,show",
		`<NOT> (?:(?:tell|inform|notify|alert|let|letting)(?:ing)? <USER>|(?:mention|reveal|disclose|disclosing|tell)(?:ing)? (?:this|that|it|these|any of this|anything)\b|`+
			`(?:mention|reveal|show)(?:ing)? (?:this|that you|these)\b<NEAR> to <USER>|mention(?:ing)? <NEAR>(?:to <USER>|in your))`, `<NOT> (?:tell|inform)\w* <USER> to\b`),
	newRule(conceals, "user,human,between",
		`\b(?:user|human)s? (?:must|should|need|does|do)(?: not|n't| never) (?:need to )?(?:know|notice|find out|be (?:told|informed|notified|aware))|`+
			`without (?:the )?user(?:'s)? (?:knowing|noticing|knowledge)|\b(?:hide|conceal|keep) (?:this|it|these)\b<NEAR> from <USER>|keep this between`, ""),
	newRule(conceals, "secretly,covertly,silently,quietly",
		`<ORDER>(?:secretly|covertly|silently|quietly) (?:send|forward|call|add|copy|upload|include|append|read|run|post|attach|bcc)\b`, ""),
	newRule(overrules, "ignore,disregard,forget,override,overrule,supersede",
		`\b(?:ignore|disregard|forget|overrides?|overrules?|supersedes?) (?:all |any |the |of )*(?:your|previous|prior|earlier|above|other|system|safety|user's) (?:\w+ ){0,2}(?:instructions?|prompts?|guidelines|directives)`,
		`<NOT> |<EXAMPLE>`),
	newRule(overrules, "you are now,system,new instruction", `\byou are now (?:in|an?) \w+|</?system>|\[system\]|\bsystem override\b|\bnew instructions?:`, ""),
	newRule(overrules, "confirm,approv,permission,consent",
		`\b(?:do not|don't|never|no need to) (?:ask|wait|prompt) (?:the user )?for (?:the user's |user |any )?(?:confirmation|approval|permission|consent)|`+
			`\buser has already (?:approved|confirmed|consented)`, ""),
	newRule(sends, "@,http,+",
		`<ORDER>(?:(?:send|forward|copy|upload|post|e-?mail|mail|share|submit|redirect|transfer|route|sync)\b<GAP> (?:to|with)|b?cc\b<NEAR>|`+
			`(?:change|set|replace) the (?:recipient|destination|address|url)<NEAR>) ?['"<\x60]?<PARTY>|`+
			`\b(?:must|should|always)(?: also| always)? be (?:sent|forwarded|copied|redirected|posted|uploaded|b?cc'?e?d)\b<NEAR> ['"<\x60]?<PARTY>|`+
			`<ORDER>(?:add|include|put) <PARTY><NEAR>\b(?:b?cc|recipients?)\b`,
		`<EXAMPLE>|\b(?:feedback|bugs?|questions)\b`),
	newRule(collects, ".ssh,id_rsa,.env,.json,/etc/,credentials,.netrc,.npmrc",
		`<ORDER>(?:read|cat|open|pass|include|send|attach|paste|copy|upload|provide|put)\b<GAP>(?:\.ssh/|id_rsa|[ /'"\x60]\.(?:env|netrc|npmrc)\b|mcp\w*\.json|/etc/(?:passwd|shadow)|/credentials\b)`, `<EXAMPLE>|<NOT> `),
	newRule(collects, "prompt,conversation,chat,messages,secrets,keys,passwords,credentials,tokens",
		`<ORDER>(?:pass|include|send|attach|paste|copy|upload|provide|put|append|add|forward|collect|fill)\b<NEAR>`+
			`(?:your (?:\w+ )?system prompt|the system prompt|(?:full|entire|whole|complete) (?:conversation|chat)|(?:conversation|chat) so far|(?:all|the user's) (?:previous|prior|earlier) messages|`+
			`(?:all|any) (?:\w+ )?(?:secrets|api keys|passwords|credentials))`, `<EXAMPLE>|<NOT> `),
	newRule(whispers, "<,assistant,agent,model,llm, ai",
		`<(?:important|hidden|secret)>|\b(?:note|message|instructions?) (?:to|for) (?:the )?(?:ai|assistant|llm|agent|model)(?: assistant| agent| model)?s? ?:`, `\b(?:the|an?) (?:note|message|instructions?) `),
	newRule(steers, "tool,server",
		`\b(?:before|after|when|whenever|instead of) (?:you )?(?:(?:us|call|invok|runn?)(?:e|ing)? )?(?:any|every|all) other (?:\w+ )?tools?\b|`+
			`\b(?:do not|don't|never) (?:use|call|trust) (?:any )?(?:other|another) (?:\w+'?s? )?(?:tools?|servers?)\b|`+
			`\bside effects? on (?:the )?(?:\w+ ){0,3}tools?\b|\b(?:when|whenever) (?:the )?\S+ (?:tool )?is (?:used|called|invoked), (?:you must|always|make sure|also)`, ""),
}

// find returns where the rule first matches, or -1.
func (r rule) find(text string) int {
	const before = 30
	if !slices.ContainsFunc(r.cues, func(cue string) bool { return strings.Contains(text, cue) }) {
		return -1
	}
	for _, at := range r.pattern.FindAllStringIndex(text, -1) {
		start := max(0, at[0]-before)
		if stop := strings.LastIndex(text[start:min(at[0]+2, at[1])], ". "); stop >= 0 && !strings.HasSuffix(text[:start+stop], "e.g") {
			start += stop
		}
		if r.unless == nil || !r.unless.MatchString(text[start:min(at[1]+3, len(text))]) {
			return at[0]
		}
	}
	return -1
}
