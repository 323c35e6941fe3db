:param from => '';
:param to => '';
:param limit => 100;
// Harmful tools that text from an untrusted source can ask for, worst first.
//
// $from: the environment of the untrusted tools, or empty for any
// $to: the environment of the harmful tool, or empty for any
// $limit: the most rows to return
//
// Text can ask for any tool, so the graph holds no edge for this link.
WITH COLLECT {
  MATCH (source:Tool {pivotmap: true})
  WHERE source.untrusted = true AND ($from = '' OR source.environment = $from)
  RETURN source.id ORDER BY source.id
} AS sources
MATCH (target:Tool {pivotmap: true})
WHERE target.effect <> 'read' AND NOT (target.effect = 'write' AND coalesce(target.harmless, false)) AND ($to = '' OR target.environment = $to)
  AND size(sources) > 0
WITH target, sources
ORDER BY coalesce(target.harm, 0) DESC, target.id
LIMIT $limit
RETURN target.id AS target, target.effect AS effect, size(sources) AS sources, sources[..3] AS examples
