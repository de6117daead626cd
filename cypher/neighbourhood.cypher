// Draws a hashtag's latest posts, with their authors, links and other hashtags. Generated: see cypher/README.md.
// :param {hashtag: 'birds', time: '2024-03-10T12:00:00Z', top: 15}
WITH $hashtag AS name, datetime($time).epochSeconds * 1000000 + datetime($time).microsecond AS at, toInteger($top) AS top
MATCH (tag:Hashtag {id: toLower(ltrim(name, '#'))})
UNWIND COLLECT { MATCH (tag)<-[e:TAGGED]-(post) WHERE e.at < at RETURN e ORDER BY e.at DESC, post.id DESC }[..top] AS tagging
MATCH tagged = (tag)<-[tagging]-(post)
RETURN tagged, COLLECT {
  MATCH around = (post)-[x:POSTED|LINKS_TO|TAGGED]-() WHERE x.at < at AND x <> tagging RETURN around } AS around
