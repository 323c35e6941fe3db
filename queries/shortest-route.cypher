:param from => 'HR';
:param to => 'Payments';
:param limit => 100;
// The shortest chains of identifiers from one environment to another, harmful or not.
//
// $from (required): the environment of the first tool
// $to (required): the environment of the last tool; the same as from gives no rows
// $limit: the most rows to return
MATCH (start:Environment {id: $from}), (goal:Environment {id: $to})
WHERE start <> goal
MATCH path = ALL SHORTEST (start)-[:OFFERS]->(:Tool)
  ((:Tool)-[:YIELDS]->(:EntityType)<-[:REQUIRES]-(:Tool))+
  (:Tool)<-[:OFFERS]-(goal)
// The route alternates tools and the types between them.
WITH DISTINCT [node IN nodes(path)[1..-1] | node.id] AS route
ORDER BY route
LIMIT $limit
RETURN size(route) / 2 AS hops, route
