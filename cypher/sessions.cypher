// Draws a user's latest sessions, with their posts, links and hashtags. Generated: see cypher/README.md.
// :param {user: 'ana', time: '2024-03-10T12:00:00Z', top: 3}
WITH $user AS name, datetime($time).epochSeconds * 1000000 + datetime($time).microsecond AS at, toInteger($top) AS top
// The user: by id, or else the last to use this handle or, failing that, the first. Then the user's handles.
CALL (*) {
  OPTIONAL MATCH (byId:User {id: name})
  OPTIONAL MATCH (handle:Handle {id: '@' + toLower(ltrim(name, '@'))})
  RETURN coalesce(byId, COLLECT {
    MATCH ()<-[h:USES_HANDLE]-(holder) USING INDEX h:USES_HANDLE(target, at) WHERE h.target = handle.number AND h.at < at
    RETURN holder ORDER BY h.target DESC, h.at DESC, holder.id DESC LIMIT 1 }[0], COLLECT {
    MATCH ()<-[e:USES_HANDLE]-(holder) USING INDEX e:USES_HANDLE(target, at) WHERE e.target = handle.number AND e.at >= at
    RETURN holder ORDER BY e.target, e.at, holder.id LIMIT 1 }[0]) AS me
}
WITH * WHERE me IS NOT NULL OR name IS NULL
WITH *, COLLECT {
  MATCH (me)-[e:HAS_HANDLE]->(handle) WHERE e.at < at AND me = COLLECT {
    MATCH ()<-[h:USES_HANDLE]-(holder) USING INDEX h:USES_HANDLE(target, at) WHERE h.target = handle.number AND h.at < at
    RETURN holder ORDER BY h.target DESC, h.at DESC, holder.id DESC LIMIT 1 }[0]
  RETURN handle } AS handles
UNWIND COLLECT { MATCH (me)-[e:HAS_SESSION]->() WHERE e.at < at RETURN e ORDER BY e.at DESC }[..top] AS has
MATCH posted = ()-[has]->(:Session)-[e:CONTAINS]->(post) WHERE e.at < at
RETURN posted, COLLECT { MATCH holds = (post)-[x:LINKS_TO|TAGGED|REPOSTS|QUOTES]->() WHERE x.at < at RETURN holds } AS content
