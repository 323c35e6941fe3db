:param type => 'employee_id';
:param limit => 100;
// The tools that take a type, most harmful first.
//
// $type (required): an entity type, such as employee_id or Todo/task_id
// $limit: the most rows to return
MATCH (tool:Tool)-[need:REQUIRES]->(:EntityType {id: $type})
WITH DISTINCT tool, coalesce(need.param, '') AS parameter, coalesce(need.required, false) AS required
ORDER BY coalesce(tool.harm, 0) DESC, tool.id, parameter, required
LIMIT $limit
RETURN tool.id AS tool, tool.effect AS effect, parameter, required
