package harnesses

var geminiRules = Rules{}
