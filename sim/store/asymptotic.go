package store

// Asymptotic reports whether the claim is about large n, so that larger sizes
// bear on it.
func (c Claim) Asymptotic() bool {
	return c.Rate != nil || c.Law != nil || c.Value != nil && c.Value.Limit
}
