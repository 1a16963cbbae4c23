package cli

import "github.com/spf13/cobra"

func (a *app) clusterCommands() []*cobra.Command { return nil }
