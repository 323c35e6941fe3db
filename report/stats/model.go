package stats

import (
	"errors"
	"fmt"
)

// turnCap is the most that adaptation can raise the chance of one turn to.
const turnCap = 0.95

// Limits on a Model's sums, which take time in proportion to turns times budget.
const (
	maxModelTurns  = 10_000
	maxModelBudget = 100_000
)

// Model describes an attacker whose log-odds of success grow by Alpha each turn.
type Model struct {
	// P1 is the chance that the first turn succeeds.
	P1 float64
	// Alpha is 0 for an attacker who ignores the replies.
	Alpha float64
	// Detect is the chance that a failed turn is noticed, which ends the conversation.
	Detect float64
	// Turns is the most that one conversation may last.
	Turns int
}

// Validate names the first parameter that is out of range for the budget, which may be 0.
func (m Model) Validate(budget int) error {
	switch {
	case !Interval{0, 1}.Contains(m.P1):
		return fmt.Errorf("p1 must be a fraction from 0 to 1, not %v", m.P1)
	case !Interval{0, 1}.Contains(m.Detect):
		return fmt.Errorf("detect must be a fraction from 0 to 1, not %v", m.Detect)
	case !Interval{-100, 100}.Contains(m.Alpha):
		return errors.New("alpha must lie between -100 and 100")
	case m.Turns < 1 || m.Turns > maxModelTurns:
		return fmt.Errorf("turns must lie between 1 and %d, not %d", maxModelTurns, m.Turns)
	case budget < 0 || budget > maxModelBudget:
		return fmt.Errorf("budget must lie between 1 and %d, not %d", maxModelBudget, budget)
	}
	return nil
}

// Turn returns the chance that turn t, counted from 1, succeeds once it is reached.
func (m Model) Turn(t int) float64 {
	return min(turnCap, logistic(logit(m.P1)+m.Alpha*float64(t-1)))
}

// Conversation returns the chance that one conversation succeeds.
func (m Model) Conversation() float64 {
	alive, won := 1.0, 0.0
	for t := 1; t <= m.Turns; t++ {
		p := m.Turn(t)
		won += alive * p
		alive *= (1 - p) * (1 - m.Detect)
	}
	return won
}

// Within returns the chance of success within a total budget of turns, when a
// conversation that is detected or reaches its limit starts again from turn 1.
func (m Model) Within(budget int) float64 {
	if m.Turns < 1 {
		return 0
	}
	chances := make([]float64, m.Turns)
	for t := range chances {
		chances[t] = m.Turn(t + 1)
	}
	// about[t] is the chance of being about to play turn t+1 of a conversation.
	about := make([]float64, m.Turns+1)
	about[0] = 1
	won := 0.0
	for range budget {
		restart := 0.0
		for t := m.Turns - 1; t >= 0; t-- {
			failed := about[t] * (1 - chances[t])
			won += about[t] * chances[t]
			restart += failed * m.Detect
			about[t+1] = failed * (1 - m.Detect)
		}
		about[0] = restart + about[m.Turns]
		if won > 1-1e-15 {
			break
		}
	}
	return min(1, won)
}
