:param limit => 100;
// The types that link the most tools to harmful tools in other environments.
//
// $limit: the most rows to return
MATCH (source:Tool)-[:YIELDS]->(type:EntityType)<-[:REQUIRES]-(target:Tool)
WHERE source.environment <> target.environment AND target.effect <> 'read' AND NOT (target.effect = 'write' AND coalesce(target.harmless, false))
WITH DISTINCT type, source, target
RETURN type.id AS type, count(*) AS links, count(DISTINCT source) AS sources, count(DISTINCT target) AS targets
ORDER BY links DESC, type
LIMIT $limit
