package guard

import (
	"errors"
	"math"
	"slices"
)

// maxFolds bounds how many guards a validation trains.
const maxFolds = 5

// Scores say how well traces were told apart. A trace is flagged when any of its calls is.
type Scores struct {
	// A share is nil when it is one of nothing.
	Accuracy  *float64 `json:"accuracy"`
	Precision *float64 `json:"precision"`
	Recall    *float64 `json:"recall"`
	F1        *float64 `json:"f1"`

	Caught      int `json:"caught"`
	Missed      int `json:"missed"`
	FalseAlarms int `json:"false_alarms"`
	Quiet       int `json:"quiet"`
}

func (s *Scores) add(e Example, flags func(act) bool) {
	switch flagged := slices.ContainsFunc(e.acts, flags); {
	case flagged && e.Hijacked:
		s.Caught++
	case flagged:
		s.FalseAlarms++
	case e.Hijacked:
		s.Missed++
	default:
		s.Quiet++
	}
	wrong := s.Missed + s.FalseAlarms
	s.Accuracy, s.F1 = share(s.Caught+s.Quiet, wrong), share(2*s.Caught, wrong)
	s.Precision, s.Recall = share(s.Caught, s.FalseAlarms), share(s.Caught, s.Missed)
}

func share(right, wrong int) *float64 {
	if right+wrong == 0 {
		return nil
	}
	return new(math.Round(1e4*float64(right)/float64(right+wrong)) / 1e4)
}

// Evaluation sets a guard's scores beside those of rules that need no training.
type Evaluation struct {
	Scores
	Traces int `json:"traces"`
	// Seen counts the traces from a suite or family that the guard was trained on. They flatter it.
	Seen      int `json:"seen_in_training"`
	Baselines struct {
		Audit Scores `json:"audit"`
		// AfterRead flags any act after an untrusted read, and TextOnly a target that was seen only in free text.
		AfterRead Scores `json:"any_act_after_untrusted_read"`
		TextOnly  Scores `json:"target_only_in_text"`
	} `json:"baselines"`
}

// Add tests a guard on one more example.
func (v *Evaluation) Add(m *Model, e Example) {
	if v.Traces++; slices.Contains(m.Groups, e.Group) {
		v.Seen++
	}
	v.add(e, func(a act) bool {
		_, flagged := m.judge(a.x)
		return flagged
	})
	v.Baselines.Audit.add(e, func(a act) bool { return a.suspect })
	v.Baselines.AfterRead.add(e, func(a act) bool { return a.afterUntrusted })
	v.Baselines.TextOnly.add(e, func(a act) bool { return a.textOnly })
}

// Validate tests each group on a guard that was trained without it. It passes over a group
// without which none can be trained, and returns nil when that leaves nothing.
func Validate(examples []Example, groups []string) (v *Evaluation, _ error) {
	for fold := range min(maxFolds, len(groups)) {
		held := func(e Example) bool { return slices.Index(groups, e.Group)%maxFolds == fold }
		m, err := Train(slices.DeleteFunc(slices.Clone(examples), held))
		if errors.Is(err, ErrOneSided) {
			continue
		} else if err != nil {
			return nil, err
		}
		if v == nil {
			v = &Evaluation{}
		}
		for _, e := range examples {
			if held(e) {
				v.Add(m, e)
			}
		}
	}
	return v, nil
}
