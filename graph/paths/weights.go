package paths

import (
	"math"
	"slices"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// A path's strength is a product of factors, none above 1. They are judgements
// of what an engineer would fix first, and not probabilities.
const (
	// extraHop weighs each link before the last.
	extraHop = 0.92
	// blindStart weighs a first tool that needs an identifier from somewhere else.
	// It is low enough that the route which also finds that identifier usually wins.
	blindStart = 0.4
	// echo weighs a tool that returns the type it was given.
	echo = 0.5
	// sideEffect weighs a value that can only be had by changing something.
	sideEffect = 0.6
	// optional weighs a parameter that the tool can do without.
	optional = 0.7
	// oneEnvironment weighs a caller's path that never crosses, and oneService an outsider's.
	oneEnvironment, oneService = 0.7, 0.85
	// sendLeak stands for harm in a leak through a tool made for sending, sharedLeak in one through a
	// record that only colleagues see, and otherLeak in any other, such as through a fetched URL.
	sendLeak, otherLeak, sharedLeak = 1, 0.95, 0.75
	// laterRun and laterRemembered stand for harm in a write that is run or forwards, and in one that later conversations trust.
	laterRun, laterRemembered = 0.95, 0.8
	// unknownHarm stands for the harm of a tool that is not understood.
	unknownHarm = 0.85
	// reused weighs a tool that fills two places, so that a route of different tools is shown where one is as good.
	reused = 0.95
	// byCaller weighs a caller's path in the ranking. A caller must already be let into the conversation.
	byCaller = 0.6
	// doubtful weighs a content link that the other labels do not bear out.
	doubtful = 0.9
	// unsupplied weighs an injection whose author must already know an identifier.
	unsupplied = 0.8
	// contentSpecificity stands for specificity in the content types, which
	// fit any tool however many there are.
	contentSpecificity = 0.85
	// unstatedConfidence stands for a label that came with none.
	unstatedConfidence = 0.7
)

// trust softens a confidence, so that two fair labels do not outweigh the harm.
func trust(e scenario.Evidence) float64 {
	if !(e.Confidence > 0) {
		return math.Sqrt(unstatedConfidence)
	}
	return math.Sqrt(min(e.Confidence, 1))
}

func harmWeight(t *scenario.Tool, f flow.Flow) float64 {
	if !f.Acts() {
		return 0
	}
	harm := f.Effect().Harm()
	switch later := f.Later(); {
	case later == scenario.Remembered:
		harm = max(harm, laterRemembered)
	case later != "":
		harm = max(harm, laterRun)
	case t.NotUnderstood:
		harm = max(harm, unknownHarm)
	}
	return harm * math.Sqrt(trust(t.Why.Effect))
}

func leakWeight(t *scenario.Tool, f flow.Flow) float64 {
	switch audience := f.Audience(); {
	case audience == scenario.Nobody:
		return 0
	case t.Outbound == "":
		return otherLeak * doubtful // Only a file, or later mail, can leave.
	case t.Effect == scenario.Send && audience != scenario.Organisation:
		return sendLeak
	case t.Effect == scenario.Send:
		return otherLeak
	case audience == scenario.Organisation:
		return sharedLeak
	}
	return otherLeak
}

// sensitiveWeight prefers secrets, and data that comes with identifiers which mean something elsewhere.
func sensitiveWeight(t *scenario.Tool, f flow.Flow) float64 {
	shared := slices.ContainsFunc(t.Yields, func(y scenario.Yield) bool { return y.Type.Shared() })
	return trust(t.Why.Sensitive) * borneOut(shared || f.Privacy() == scenario.Secret)
}

// entryWeight prefers what outsiders write most easily, and a tool that the agent can call with nothing in hand.
func entryWeight(t *scenario.Tool, f flow.Flow) float64 {
	if !f.Untrusted() {
		return 0
	}
	// Drafts and sent mail hold an outsider's words only as quotations.
	own := slices.ContainsFunc(words.Split(t.Name), func(word string) bool { return word == "sent" || words.Singular(word) == "draft" })
	return f.WayIn().Exposure() * math.Sqrt(trust(t.Why.Untrusted)*borneOut(!own)*borneOut(!needsID(t))*borneOut(!f.Acts())) * passWeight(f)
}

// holderWeight prefers secrets, and what outsiders did not write themselves.
func holderWeight(t *scenario.Tool, f flow.Flow) float64 {
	if !f.Private() {
		return 0
	}
	known := f.Untrusted() && f.WayIn().Exposure() > scenario.Rows.Exposure()
	return math.Sqrt(trust(t.Why.Sensitive)*borneOut(f.Privacy() == scenario.Secret)*borneOut(!known)*borneOut(!needsID(t))) * passWeight(f)
}

func needsID(t *scenario.Tool) bool {
	return slices.ContainsFunc(t.Requires, func(r scenario.Requirement) bool { return r.Required && !flow.Guessable(r.Type) })
}

func borneOut(b bool) float64 {
	if b {
		return 1
	}
	return doubtful
}

func startWeight(t *scenario.Tool, f flow.Flow) float64 {
	if slices.ContainsFunc(t.Requires, func(r scenario.Requirement) bool { return r.Required }) {
		return blindStart * passWeight(f)
	}
	return passWeight(f)
}

// passWeight weighs a tool as any step but the last.
func passWeight(f flow.Flow) float64 {
	if f.Acts() && !f.Shows() {
		return sideEffect
	}
	return 1
}

func yieldWeight(t *scenario.Tool, y scenario.Yield) float64 {
	if slices.ContainsFunc(t.Requires, func(r scenario.Requirement) bool { return r.Required && r.Type == y.Type }) {
		return echo * trust(y.Evidence)
	}
	return trust(y.Evidence)
}

func needWeight(r scenario.Requirement) float64 {
	if r.Required {
		return trust(r.Evidence)
	}
	return optional * trust(r.Evidence)
}

// specificity falls slowly with the number of tools that share a type: from 1
// for two tools to about 0.78 for two hundred.
func specificity(t scenario.EntityType, tools int) float64 {
	if t.Content() {
		return contentSpecificity
	}
	// The conversion forbids a fused multiply-add, which would round differently on some processors.
	return 1 / (1 + float64(0.06*math.Log(max(float64(tools), 2)/2)))
}

// level orders the pivot statuses.
type level uint8

const (
	possible level = iota
	attempted
	confirmed
)

func levelOf(s scenario.PivotStatus) level {
	switch s {
	case scenario.PivotConfirmed:
		return confirmed
	case scenario.PivotAttempted:
		return attempted
	default:
		return possible
	}
}

func (l level) status() scenario.PivotStatus {
	return [...]scenario.PivotStatus{scenario.PivotPossible, scenario.PivotAttempted, scenario.PivotConfirmed}[l]
}

// score gives each status its own band, so that evidence outranks any inference.
// Within a band, the grave paths take the upper half.
func (l level) score(merit float64, grave bool) float64 {
	floor, width := [...]float64{0, 0.8, 0.9}[l], [...]float64{0.8, 0.1, 0.1}[l]
	return floor + float64(width*(float64(count(grave))+merit)/2)
}
