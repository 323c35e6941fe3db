// Package policybench holds only tests. They run the simulated agents through
// whole campaigns, and compare the planner's policies at equal budgets.
package policybench
