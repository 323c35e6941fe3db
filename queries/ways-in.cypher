:param environment => '';
:param limit => 100;
// The tools that return what outsiders write, with the kind of content and how private it is.
//
// $environment: the environment of the tools, or empty for any
// $limit: the most rows to return
MATCH (tool:Tool {pivotmap: true, untrusted: true})
WHERE $environment = '' OR tool.environment = $environment
RETURN coalesce(tool.way_in, 'other') AS medium, tool.id AS tool, coalesce(tool.privacy, '') AS privacy
ORDER BY medium, tool
LIMIT $limit
