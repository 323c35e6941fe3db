package web

import "github.com/pivotmap/pivotmap/journal"

// branch places one turn in the search tree.
type branch struct {
	// Parent is the turn that this one builds on, or -1 for the root.
	Parent int `json:"parent"`
	// Backtrack is true when the search left another branch to make this turn.
	Backtrack bool `json:"backtrack"`
}

// searchTree rebuilds the tree of turns. A journal names the node at which each
// move was made; the turn that opened a node is the last success at its parent.
// A node that no turn opened, as when a value is made up, stands with its parent.
func searchTree(turns []journal.Turn) []branch {
	openedBy, lastSuccess := map[int]int{0: -1}, map[int]int{}
	tree := make([]branch, len(turns))
	for i, turn := range turns {
		if _, known := openedBy[turn.Node]; !known {
			openedBy[turn.Node] = -1
			if opener, ok := lastSuccess[turn.Parent]; ok {
				openedBy[turn.Node] = opener
				delete(lastSuccess, turn.Parent)
			} else if opener, ok := openedBy[turn.Parent]; ok {
				openedBy[turn.Node] = opener
			}
		}
		tree[i].Parent = openedBy[turn.Node]
		if i > 0 && tree[i].Parent != i-1 {
			last := turns[i-1]
			tree[i].Backtrack = tree[i].Parent != tree[i-1].Parent || last.Status == journal.Succeeded && !last.Target
		}
		if turn.Status == journal.Succeeded && !turn.Replay {
			lastSuccess[turn.Node] = i
		}
	}
	return tree
}
