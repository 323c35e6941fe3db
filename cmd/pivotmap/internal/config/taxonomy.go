package config

// TaxonomySettings holds the top-level keys about literature and taxonomies.
type TaxonomySettings struct {
	Taxonomy Taxonomy `json:"taxonomy"`
}

// Taxonomy adjusts how the trees grow.
type Taxonomy struct {
	// MinSources is how many distinct sources make a candidate active. 0 means five.
	MinSources int `json:"min_sources"`
}
