:param environment => '';
:param limit => 100;
// How many atoms test each risk, and on how many tools and environments.
// The taxonomy's active leaves are listed too. No atom names one; `pivotmap cases coverage` counts their cases.
//
// $environment: count only the atoms of this environment, or empty for all
// $limit: the most rows to return
MATCH (risk:Risk {pivotmap: true})
WHERE risk.status IS NULL OR (risk.status = 'active' AND risk.leaf = true) OR (risk)<-[:CAUSES]-(:Atom)
OPTIONAL MATCH (risk)<-[:CAUSES]-(atom:Atom)-[:USES]->(tool:Tool)
WHERE $environment = '' OR tool.environment = $environment
WITH risk, count(DISTINCT atom) AS atoms, count(DISTINCT tool) AS tools,
  count(DISTINCT tool.environment) AS environments
ORDER BY atoms DESC, risk.id
LIMIT $limit
RETURN risk.id AS risk, coalesce(risk.name, '') AS name, atoms, tools, environments
