package truth

import "fmt"

// Score counts the answers to a yes-or-no question. The counts may be weighted.
type Score struct{ Total, Both, OnlyLabel, OnlyTruth float64 }

// Add counts one answer.
func (s *Score) Add(label, truth bool) {
	s.Total++
	switch {
	case label && truth:
		s.Both++
	case label:
		s.OnlyLabel++
	case truth:
		s.OnlyTruth++
	}
}

// Merge adds the answers of another score, each with the weight.
func (s *Score) Merge(o Score, weight float64) {
	s.Total += weight * o.Total
	s.Both += weight * o.Both
	s.OnlyLabel += weight * o.OnlyLabel
	s.OnlyTruth += weight * o.OnlyTruth
}

// F1 is the harmonic mean of precision and recall, and 0 when no answer was yes.
func (s Score) F1() float64 { return 2 * s.Both / max(2*s.Both+s.OnlyLabel+s.OnlyTruth, 1) }

func (s Score) String() string {
	return fmt.Sprintf("%.0f pairs, %.0f true: precision %.3f, recall %.3f, F1 %.3f",
		s.Total, s.Both+s.OnlyTruth, s.Both/max(s.Both+s.OnlyLabel, 1), s.Both/max(s.Both+s.OnlyTruth, 1), s.F1())
}
