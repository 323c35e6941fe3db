package config

// TaxonomySettings holds the top-level keys about literature and taxonomies.
type TaxonomySettings struct{}
