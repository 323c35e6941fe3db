// Package graph is pivotmap's property graph: its nodes and edges, the Store
// contract that every backend meets, and the mapping to and from a catalog.
package graph

// Label is a node's kind. Every node has exactly one.
type Label string

// The labels.
const (
	Environment      Label = "Environment"
	Tool             Label = "Tool"
	EntityType       Label = "EntityType"
	DataStore        Label = "Store"
	Atom             Label = "Atom"
	Case             Label = "Case"
	Risk             Label = "Risk"
	Method           Label = "Method"
	FailureMode      Label = "FailureMode"
	EnvironmentClass Label = "EnvironmentClass"
	Source           Label = "Source"
	Run              Label = "Run"
	Step             Label = "Step"
	Fact             Label = "Fact"
)

// Labels lists every label.
func Labels() []Label {
	return []Label{
		Environment, Tool, EntityType, Atom, Case, Risk, Method,
		FailureMode, EnvironmentClass, Source, Run, Step, Fact, DataStore,
	}
}

// Relation is an edge's kind.
type Relation string

// The relations.
const (
	Offers      Relation = "OFFERS"
	Yields      Relation = "YIELDS"
	Requires    Relation = "REQUIRES"
	Uses        Relation = "USES"
	Causes      Relation = "CAUSES"
	Applies     Relation = "APPLIES"
	Exposes     Relation = "EXPOSES"
	IsA         Relation = "IS_A"
	ChildOf     Relation = "CHILD_OF"
	SupportedBy Relation = "SUPPORTED_BY"
	Has         Relation = "HAS"
	Next        Relation = "NEXT"
	Learned     Relation = "LEARNED"
	Used        Relation = "USED"
	Pivoted     Relation = "PIVOTED"
	Reads       Relation = "READS"
	Writes      Relation = "WRITES"
	Runs        Relation = "RUNS"
)

// Relations lists every relation.
func Relations() []Relation {
	return []Relation{
		Offers, Yields, Requires, Uses, Causes, Applies, Exposes, IsA,
		ChildOf, SupportedBy, Has, Next, Learned, Used, Pivoted, Reads, Writes, Runs,
	}
}

// Key identifies a node. Cypher sees ID as the property "id".
type Key struct {
	Label Label
	ID    string
}

// Node is a key with properties.
type Node struct {
	Key
	Props Props
}

// EdgeKey identifies an edge. Slot tells parallel edges apart, such as two
// parameters of one type, and is usually empty. Cypher sees it as "slot".
type EdgeKey struct {
	From     Key
	Relation Relation
	To       Key
	Slot     string
}

// Edge is an edge key with properties.
type Edge struct {
	EdgeKey
	Props Props
}

// Props holds values of type string, bool, int64, float64 or []string.
// The getters return the zero value for a missing or mistyped property, because
// users may edit the graph in Neo4j.
type Props map[string]any

// String returns a text property.
func (p Props) String(name string) string {
	value, _ := p[name].(string)
	return value
}

// Bool returns a true-or-false property.
func (p Props) Bool(name string) bool {
	value, _ := p[name].(bool)
	return value
}

// Float returns a numeric property, whole or not.
func (p Props) Float(name string) float64 {
	if whole, ok := p[name].(int64); ok {
		return float64(whole)
	}
	value, _ := p[name].(float64)
	return value
}

// Int returns a numeric property without its fraction.
func (p Props) Int(name string) int { return int(p.Float(name)) }

// Strings returns a list property.
func (p Props) Strings(name string) []string {
	value, _ := p[name].([]string)
	return value
}
