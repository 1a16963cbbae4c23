package scenarios

func asymptoticStudies() []Study { return nil }
