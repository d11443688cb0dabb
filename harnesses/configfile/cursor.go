package configfile

// cursor follows a parser through valid TOML or YAML, to learn the offsets and comments it does not report.
type cursor struct {
	src      text
	at       int // everything before has been read
	comments []span
}

// token moves to the next token and notes the comments on the way.
func (c *cursor) token() int {
	for c.at = c.src.skip(c.at, whitespace); c.src.has(c.at, "#"); {
		end := c.src.commentEnd(c.at)
		c.comments = append(c.comments, span{c.at, end})
		c.at = c.src.skip(end, whitespace)
	}
	return c.at
}

// pass moves over the given token, if it comes next.
func (c *cursor) pass(token string) bool {
	found := c.src.has(c.token(), token)
	if found {
		c.at += len(token)
	}
	return found
}
