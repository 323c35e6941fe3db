# pivotmap's settings. Flags beat PIVOTMAP_* variables, which beat this file.
# Secrets never go here: they come from variables such as NEO4J_PASSWORD.
version: 1

# workspace: .pivotmap
# seed: 1

# Keep the graph in Neo4j instead of the workspace.
# neo4j: bolt://127.0.0.1:7687

# Corrections to tool labels, by tool id. They win over what pivotmap infers,
# and survive re-import. `pivotmap tools` shows the labels and why.
# labels:
#   crm/export_customers:
#     effect: read
#     sensitive: true
#     untrusted: false
#     requires: {owner: employee_id, id: none}
#     yields: [email_address, crm/ticket_id]

# Files that teach the labeller your own words and entity types.
# vocabulary: [vocabulary.yaml]
