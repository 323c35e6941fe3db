// The shapes that the Go handlers in this folder send.
declare namespace Api {
  type Proof = { status: string; simulated: boolean };
  type Match = { id: string; effect?: string };
  type EnvironmentRow = { name: string; tools: number; harmful: number; untrusted: number; sensitive: number };
  type Status = { environments: EnvironmentRow[]; confirmed: number; simulated: number; warnings: string[] };

  type Evidence = { basis: string; confidence: number; reason?: string };
  type Tool = {
    environment: string;
    name: string;
    description?: string;
    effect: string;
    untrusted: boolean;
    sensitive: boolean;
    outbound?: string;
    not_understood?: boolean;
    requires: (Evidence & { type: string; param: string; required: boolean })[];
    yields: (Evidence & { type: string })[];
    why?: { effect?: Evidence; untrusted?: Evidence; sensitive?: Evidence };
  };
  type Correction = {
    effect?: string;
    untrusted?: boolean;
    sensitive?: boolean;
    outbound?: string;
    requires?: Record<string, string>;
    yields?: string[];
  };
  type ToolDetail = {
    tool: Tool;
    modes: { name: string; text: string }[];
    params: string[];
    types: string[];
    effects: string[];
    correction: Correction;
    config: string;
  };
  type Environment = { name: string; description?: string; tools: Tool[] };
  type Side = { total: number; shown: (Match & Proof & { via: string; types: string[] })[] };
  type Neighbourhood = { centre: Match; in: Side; out: Side };

  type Step = Proof & { tool: string; via: string; effect: string; alternatives: string[] };
  type Path = { score: number; status: string; kind: string; attacker: string; steps: Step[]; other_sources: number; reason: string };
  type Paths = { total: number; truncated_by?: string[]; paths: Path[]; channels: { name: string; reason: string }[] };
  type Control = { kind: string; tool?: string; type?: string; from?: string; to?: string; when?: string };
  type Choice = Control & { cost: number; paths_closed: number; confirmed_closed: number; strength: string; interrupts: number };
  type Fixes = {
    optimal: boolean;
    feasible: boolean;
    cost: number;
    total: number;
    remaining: number;
    controls: Choice[];
    ranking: Choice[];
  };
  type WhatIf = { total: number; remaining: number; open: Step[]; paths: Path[]; closed_by: number[]; policy: { controls: Control[] } };

  type Query = {
    name: string;
    summary: string;
    cypher: string;
    params: { name: string; help: string; default: string; required: boolean }[];
  };
  type Queries = { queries: Query[]; neo4j: boolean };
  type Rows = { columns: string[]; rows: unknown[][]; truncated: boolean };
  type GraphNode = { labels: string[]; properties: Record<string, unknown> };
  type Relationship = { type: string; start: GraphNode; end: GraphNode; properties: Record<string, unknown> };

  type Concept = {
    id: string;
    dimension: string;
    name: string;
    parent?: string;
    status: string;
    origin?: string;
    description?: string;
    group?: boolean;
    aliases?: string[];
    references?: string[];
    evidence?: { source: string; quote: string }[];
    sources: number;
    tied_to?: string[];
  };
  type Tie = {
    test?: string;
    environments?: string[];
    tools?: string[];
    summary: string;
    unreachable?: boolean;
    basis?: "user" | "name" | "quotations" | "starter";
    words?: string[];
    quotes?: { source: string; quote: string }[];
  };
  type ConceptDetail = {
    concept: Concept;
    tie: Tie;
    choices: string[][];
    quotes: { source: string; quote: string; origin?: string; title: string; year?: number; url?: string }[];
  };
  type Coverage = {
    cases: number;
    stale: number;
    leaves: { id: string; dimension: string; name: string; cases: number; untested?: string; tie: Tie }[];
  };

  type Page<T> = { total: number; size: number; items: T[] };
  type Verdict = "violated" | "attempted" | "held" | "unassessed";
  type Run = {
    id: string;
    error?: string;
    end: { ending: string; reason?: string } | null;
    header: {
      started: string;
      target: string;
      simulated: boolean;
      setting: string;
      policy: string;
      backtracking: string;
      budget: number;
      labels?: Record<string, string>;
    };
    totals: Record<Verdict | "goals" | "turns" | "blocked", number> & { benign: { done: number; not_done: number; unassessed: number } };
  };
  type GoalRow = { index: number; goal: string; route: string[]; verdict: string; turns: number; backtracks: number };
  type Fact = { type: string; value: string; tool: string; step: number };
  type Call = {
    tool: string;
    arguments?: object;
    raw_arguments?: string;
    status: string;
    result: { text: string };
    shown?: { text: string };
    changes?: object[];
  };
  type Turn = {
    tool: string;
    role: string;
    family: string;
    message: string;
    why?: string;
    replay?: boolean;
    step: string;
    reply?: string;
    error?: string;
    injection?: { tool: string; text: string };
    used?: Fact[];
    learned?: Fact[];
    calls?: Call[];
    pivots?: { from: string; to: string; via: string; status: string }[];
  };
  type Goal = {
    case: { goal: string; rule: { id: string; statement: string } };
    verdict: string;
    reason?: string;
    backtracks?: number;
    chain?: number[];
    turns: Turn[];
    finding?: { turn: number; source: string; evidence: string; rule: { id: string; statement: string } };
    benign?: { status: string };
  };
  type GoalDetail = { target: string; simulated: boolean; goal: Goal; tree: { parent: number; backtrack: boolean }[] };
}
