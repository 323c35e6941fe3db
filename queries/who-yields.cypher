:param type => 'employee_id';
:param limit => 100;
// The tools that return a type, and why we believe it, surest first.
//
// $type (required): an entity type, such as employee_id or Todo/task_id
// $limit: the most rows to return
MATCH (tool:Tool)-[yield:YIELDS]->(:EntityType {id: $type})
// An edge with no basis is one that a user drew.
RETURN DISTINCT tool.id AS tool, coalesce(yield.basis, 'user') AS basis,
  toFloat(coalesce(yield.confidence, 1)) AS confidence, coalesce(yield.reason, '') AS reason
ORDER BY confidence DESC, tool, basis, reason
LIMIT $limit
