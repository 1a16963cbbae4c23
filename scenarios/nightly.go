package scenarios

func nightlyStudies() []Study { return nil }
