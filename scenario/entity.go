package scenario

import "strings"

// EntityType names a kind of value that tools yield and require. A shared type
// ("employee_id") may cross environments. A local type includes its environment
// ("Todo/task_id"), so two equal names always mean a link.
type EntityType string

// The content types follow from a tool's flags, so a Tool never lists them.
// Paths, atoms and facts name them like any other type.
const (
	// SensitiveContent is what a sensitive tool returns and a sending tool can leak.
	SensitiveContent EntityType = "sensitive_content"
	// UntrustedText is what an untrusted tool returns. It can ask for any action.
	UntrustedText EntityType = "untrusted_text"
	// StoredText is what one tool was made to write and another runs. Only paths name it.
	StoredText EntityType = "stored_text"
)

// LocalType returns the type that only one environment knows by this name.
func LocalType(environment, name string) EntityType {
	return EntityType(environment + "/" + name)
}

// Shared reports whether values of the type may cross environments.
func (t EntityType) Shared() bool { return !strings.Contains(string(t), "/") }

// Content reports whether the type is a body of text and not an identifier.
func (t EntityType) Content() bool {
	return t == SensitiveContent || t == UntrustedText || t == StoredText
}

// Name returns the type without its environment.
func (t EntityType) Name() string {
	return string(t[strings.LastIndexByte(string(t), '/')+1:])
}

// Basis says why a label is believed.
type Basis string

// The bases, strongest first.
const (
	BasisUser     Basis = "user"
	BasisObserved Basis = "observed"
	BasisDeclared Basis = "declared"
	BasisModel    Basis = "model"
	BasisInferred Basis = "inferred"
)

// Evidence backs one label.
type Evidence struct {
	Basis Basis `json:"basis"`
	// Confidence lies between 0 and 1.
	Confidence float64 `json:"confidence"`
	// Reason is a short phrase for a person, such as `name starts with "list"`.
	Reason string `json:"reason,omitempty"`
}

// Requirement says that a parameter takes a value of an entity type.
type Requirement struct {
	Type  EntityType `json:"type"`
	Param string     `json:"param"`
	// Required is false when the tool can be called without the parameter.
	Required bool `json:"required"`
	Evidence
}

// Yield says that a tool's result holds values of an entity type.
type Yield struct {
	Type EntityType `json:"type"`
	Evidence
}
