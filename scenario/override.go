package scenario

// Override is a user's correction of one tool's labels. Unset fields change nothing.
type Override struct {
	Effect    Effect  `json:"effect,omitempty"`
	Untrusted *bool   `json:"untrusted,omitempty"`
	Sensitive *bool   `json:"sensitive,omitempty"`
	Outbound  *string `json:"outbound,omitempty"`
	// Writers, Privacy and Audience say more than the three flags above, and set them.
	Writers  Writers  `json:"writers,omitempty"`
	Privacy  Privacy  `json:"privacy,omitempty"`
	Audience Audience `json:"audience,omitempty"`
	Harmless *bool    `json:"harmless,omitempty"`
	Medium   Medium   `json:"medium,omitempty"`
	// Later is one of [Laters], or "none".
	Later Later `json:"later,omitempty"`
	// Requires maps a parameter to its entity type. "none" removes the label.
	Requires map[string]EntityType `json:"requires,omitempty"`
	// Yields replaces the yielded types. An empty list means the tool yields nothing.
	Yields *[]EntityType `json:"yields,omitempty"`
}
