// Package durability holds only tests. They run pivotmap as real processes and
// show that sharing, kills, a full disk, a server's restart and files of other
// releases lose nothing that a command acknowledged.
package durability
