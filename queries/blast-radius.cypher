:param environment => 'HR';
:param hops => 4;
:param limit => 100;
// Every harmful tool elsewhere that one environment's identifiers lead to, nearest first.
//
// $environment (required): the environment that is assumed to be compromised
// $hops: the most links to follow
// $limit: the most rows to return
WITH COLLECT {
  MATCH (:Environment {id: $environment})-[:OFFERS]->(:Tool)-[:YIELDS]->(type:EntityType)
  RETURN DISTINCT type
} AS first
// Each ring holds the types that are new at one hop. Growing sets of types stays
// cheap on dense graphs, where listing paths does not.
WITH reduce(rings = [first], hop IN range(2, $hops) | rings + [COLLECT {
  UNWIND last(rings) AS held
  MATCH (held)<-[:REQUIRES]-(:Tool)-[:YIELDS]->(type:EntityType)
  WHERE none(ring IN rings WHERE type IN ring)
  RETURN DISTINCT type
}]) AS rings
UNWIND range(1, size(rings)) AS hop
UNWIND rings[hop - 1] AS type
MATCH (type)<-[:REQUIRES]-(target:Tool)
WHERE target.environment <> $environment AND target.effect <> 'read' AND NOT (target.effect = 'write' AND coalesce(target.harmless, false))
WITH target, min(hop) AS hops
ORDER BY hops, coalesce(target.harm, 0) DESC, target.id
LIMIT $limit
RETURN target.id AS target, target.effect AS effect, hops
