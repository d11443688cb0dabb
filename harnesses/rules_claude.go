package harnesses

var claudeRules = Rules{}
