package scenarios

func constrainedStudies() []Study { return nil }
