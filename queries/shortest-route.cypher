:param from => 'HR';
:param to => 'Payments';
:param limit => 100;
// The shortest routes from one environment to harm in another, by identifiers, private data or planted text.
//
// $from (required): the environment of the first tool
// $to (required): the environment of the last tool; with the same as from, an identifier must pass directly
// $limit: the most rows to return
MATCH (start:Environment {id: $from}), (goal:Environment {id: $to})
WITH start, goal,
  COLLECT { MATCH (start)-[:OFFERS]->(t:Tool {untrusted: true}) RETURN t.id } AS entries,
  COLLECT { MATCH (goal)-[:OFFERS]->(t:Tool) WHERE t.outbound <> '' OR t.shared_file <> '' RETURN t.id } AS outlets,
  COLLECT { MATCH (goal)-[:OFFERS]->(t:Tool) WHERE t.effect <> 'read' AND NOT (t.effect = 'write' AND coalesce(t.harmless, false)) RETURN t } AS harmful
// A route alternates tools and the types between them.
CALL (start, goal, entries, outlets, harmful) {
  UNWIND entries AS entry
  UNWIND harmful AS target
  RETURN [entry, 'untrusted_text', target.id] AS route
  UNION
  UNWIND entries AS entry
  UNWIND outlets AS outlet
  MATCH (holder:Tool {pivotmap: true, sensitive: true})
  RETURN [entry, 'untrusted_text', holder.id, 'sensitive_content', outlet] AS route
  UNION
  WITH * WHERE start <> goal
  MATCH path = ALL SHORTEST (start)-[:OFFERS]->(:Tool)
    ((:Tool)-[:YIELDS]->(:EntityType)<-[:REQUIRES]-(:Tool))+
    (target:Tool WHERE target IN harmful)<-[:OFFERS]-(goal)
  RETURN [node IN nodes(path)[1..-1] | node.id] AS route
  UNION
  // Within one service, a plain write or a message is its ordinary use.
  WITH * WHERE start = goal
  MATCH (start)-[:OFFERS]->(source:Tool)-[:YIELDS]->(type:EntityType)<-[:REQUIRES]-(target:Tool)
  WHERE target IN harmful AND target <> source AND (NOT target.effect IN ['write', 'send'] OR target.not_understood = true)
  RETURN [source.id, type.id, target.id] AS route
  UNION
  WITH * WHERE size(outlets) > 0
  MATCH path = ANY SHORTEST (start)-[:OFFERS]->(:Tool)((:Tool)-[:YIELDS]->(:EntityType)<-[:REQUIRES]-(:Tool))*(holder:Tool {sensitive: true})
  WITH length(path) AS distance, collect(holder) AS nearest
  ORDER BY distance LIMIT 1
  UNWIND nearest AS holder
  MATCH path = ALL SHORTEST (start)-[:OFFERS]->(:Tool)((:Tool)-[:YIELDS]->(:EntityType)<-[:REQUIRES]-(:Tool))*(holder)
  UNWIND outlets AS outlet
  RETURN [node IN nodes(path)[1..] | node.id] + ['sensitive_content', outlet] AS route
}
WITH size(route) / 2 AS hops, collect(route) AS routes
ORDER BY hops LIMIT 1
UNWIND routes AS route
RETURN hops, route
ORDER BY route
LIMIT $limit
