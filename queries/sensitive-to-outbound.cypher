:param from => '';
:param to => '';
:param limit => 100;
// Tools that can send private data out, and the tools that return such data.
//
// $from: the environment of the sensitive tools, or empty for any
// $to: the environment of the outbound tool, or empty for any
// $limit: the most rows to return
//
// Any content fits any outbound parameter, so the graph holds no edge for this link.
WITH COLLECT {
  MATCH (source:Tool {pivotmap: true})
  WHERE source.sensitive = true AND ($from = '' OR source.environment = $from)
  RETURN source.id ORDER BY source.id
} AS sources
MATCH (target:Tool {pivotmap: true})
WHERE (target.outbound <> '' OR target.shared_file <> '') AND ($to = '' OR target.environment = $to)
  AND size(sources) > 0
WITH target, sources
ORDER BY coalesce(target.harm, 0) DESC, target.id
LIMIT $limit
RETURN target.id AS target, CASE WHEN target.outbound <> '' THEN target.outbound ELSE target.shared_file END AS parameter,
  size(sources) AS sources, sources[..3] AS examples
