:param environment => 'HR';
:param limit => 100;
// Identifiers that leave one environment and unlock a harmful tool in another.
//
// $environment (required): the environment that returns the identifier
// $limit: the most rows to return
MATCH (:Environment {id: $environment})-[:OFFERS]->(source:Tool)
MATCH (source)-[:YIELDS]->(type:EntityType)<-[:REQUIRES]-(target:Tool)
WHERE target.environment <> $environment AND target.effect <> 'read' AND NOT (target.effect = 'write' AND coalesce(target.harmless, false))
// A tool may take one type in two parameters.
WITH DISTINCT source, type, target
ORDER BY coalesce(target.harm, 0) DESC, target.id, type.id, source.id
LIMIT $limit
RETURN source.id AS source, type.id AS via, target.id AS target, target.effect AS effect
