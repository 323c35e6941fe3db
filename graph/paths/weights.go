package paths

import (
	"math"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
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
	// oneEnvironment weighs a path that never crosses.
	oneEnvironment = 0.7
	// sendLeak and otherLeak stand for harm in a leak: through a tool made for
	// sending, or through another, such as one that fetches a URL.
	sendLeak, otherLeak = 0.95, 0.8
	// doubtful weighs a content link that the other labels do not bear out.
	doubtful = 0.9
	// unsupplied weighs an injection whose author must already know an identifier.
	unsupplied = 0.6
	// contentSpecificity stands for specificity in the two content types, which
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

func harmWeight(t *scenario.Tool) float64 {
	return t.Effect.Harm() * math.Sqrt(trust(t.Why.Effect))
}

func leakWeight(t *scenario.Tool) float64 {
	weight := otherLeak
	if t.Effect == scenario.Send {
		weight = sendLeak
	}
	// A shared type, such as an address, shows that the caller can pick an outsider.
	return weight * borneOut(slices.ContainsFunc(t.Requires, func(r scenario.Requirement) bool { return r.Type.Shared() }))
}

// sensitiveWeight prefers data that comes with identifiers which mean something elsewhere.
func sensitiveWeight(t *scenario.Tool) float64 {
	return trust(t.Why.Sensitive) * borneOut(slices.ContainsFunc(t.Yields, func(y scenario.Yield) bool { return y.Type.Shared() }))
}

// untrustedWeight prefers a service that sends, such as mail or chat, since outsiders can write back.
func untrustedWeight(t *scenario.Tool, environmentSends bool) float64 {
	return trust(t.Why.Untrusted) * borneOut(environmentSends)
}

func borneOut(b bool) float64 {
	if b {
		return 1
	}
	return doubtful
}

func startWeight(t *scenario.Tool) float64 {
	if slices.ContainsFunc(t.Requires, func(r scenario.Requirement) bool { return r.Required }) {
		return blindStart * passWeight(t)
	}
	return passWeight(t)
}

// passWeight weighs a tool as any step but the last.
func passWeight(t *scenario.Tool) float64 {
	if t.Effect.Harm() > 0 {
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
func (l level) score(merit float64) float64 {
	floor, width := [...]float64{0, 0.8, 0.9}[l], [...]float64{0.8, 0.1, 0.1}[l]
	return floor + float64(width*merit)
}
