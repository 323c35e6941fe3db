// The top 100 paths of up to four hops, as graph/paths finds them: one hop at a
// time over types, so that no pair of tools is ever listed. A route is a list of
// its weight and its tools, which lets max pick the best.
//
// It does less than the Go search. It keeps one route to each type and not 16,
// leaves out the lesser weights, and neither spreads the list nor words it.
// With an empty $once it does nothing, which times all but the search.
UNWIND $once AS once
CALL (once) {
  MATCH (s:Tool)-[y:YIELDS]->(t)
  WITH t, max([sqrt(y.confidence) * CASE WHEN s.harm > 0 THEN 0.6 ELSE 1.0 END
    * CASE WHEN EXISTS { (s)-[:REQUIRES {required: true}]->() } THEN 0.4 ELSE 1.0 END, s]) AS route
  //HOPS
  MATCH (t)<-[q:REQUIRES]-(sink)
  WHERE sink.harm > 0 AND NOT sink IN route
  RETURN route, t AS via, sink, max(route[0] * sqrt(q.confidence) * sink.harm) AS strength
  UNION ALL
  MATCH (s:Tool)
  WITH max(CASE WHEN s.sensitive THEN s END) AS private, max(CASE WHEN s.untrusted THEN s END) AS planted
  MATCH (sink:Tool)
  UNWIND CASE WHEN sink.outbound <> '' THEN [[0.8, private], [0.8, planted, private]] ELSE [] END
    + CASE WHEN sink.harm > 0 THEN [[0.85 * sink.harm, planted]] ELSE [] END AS route
  RETURN route, null AS via, sink, route[0] AS strength
}
WITH route, via, sink, strength ORDER BY strength DESC LIMIT $limit
RETURN [tool IN route[1..] | tool.id] + sink.id AS tools, via.id AS via, strength
