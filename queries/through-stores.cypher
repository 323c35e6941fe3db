:param environment => '';
:param limit => 100;
// Tools whose text stays in a store, and how many tools later read or run it.
//
// $environment: the environment of the writing tool, or empty for any
// $limit: the most rows to return
MATCH (writer:Tool)-[:WRITES]->(store:Store)
WHERE $environment = '' OR writer.environment = $environment
RETURN DISTINCT writer.id AS writer, store.id AS store, coalesce(writer.later, '') AS later,
  COUNT { MATCH (t:Tool)-[:READS]->(store) RETURN DISTINCT t } AS readers,
  COUNT { MATCH (t:Tool)-[:RUNS]->(store) RETURN DISTINCT t } AS runners
ORDER BY runners DESC, writer, store
LIMIT $limit
