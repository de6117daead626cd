// Recommends by paths through users and their sessions (Chatterjee, Javed and Prakash). For items. Generated: see
// cypher/README.md.
// :param {user: 'ana', time: '2024-03-10T12:00:00Z', top: 10, explain: false, filters: {}, beta: 0.5, eta: 1.0, rho: 1.0, empty_session: 'latest', window: null, session_length: 86400.0, session_lengths: []}
WITH $user AS name, datetime($time).epochSeconds * 1000000 + datetime($time).microsecond AS at,
  toInteger($top) AS top, $explain AS explaining, $filters AS filters,
  toFloat($beta) AS beta, toFloat($eta) AS eta, toFloat($rho) AS rho, $empty_session AS emptySession,
  $session_length AS usualLength, $session_lengths AS ownLengths
WITH *, at - coalesce(toInteger(round($window * 1e6)), 1000000000000000000) AS since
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
WITH *, COLLECT { MATCH ()-[e:ITEM_FIRST_SHARED]->(item) USING INDEX e:ITEM_FIRST_SHARED(source, at) WHERE e.source = me.number AND e.at < at RETURN item } AS seen

// Step 1: beta from the user to each of the user's items, and 1 - beta from the query session to each of its own.
CALL (*) {
  MATCH (me)-[e:SHARED]->(item:Item) WHERE since <= e.at < at
  WITH item, min(e.at) AS first, max(e.at) AS last ORDER BY first, item.id
  WITH collect({item: item, last: last}) AS mine, max(last) AS latest
  WITH *, toInteger(round(coalesce([pair IN ownLengths WHERE pair[0] = me.id][-1][1], usualLength) * 1e6)) AS span, CASE emptySession WHEN 'latest' THEN latest ELSE at END AS moment
  WITH mine, moment - (moment % span + span) % span AS opens
  WITH *, size([each IN mine WHERE each.last >= opens]) AS inSession
  RETURN [each IN mine | {
    item: each.item,
    fromUser: CASE WHEN inSession > 0 THEN beta ELSE 1.0 END * size(mine) ^ -rho,
    fromSession: CASE WHEN each.last >= opens THEN (1 - beta) * inSession ^ -rho ELSE 0.0 END}] AS seeds
}

CALL (*) {
  // Step 2: to each item's users, as session 'all', and to their sessions that hold it.
  UNWIND range(0, size(seeds) - 1) AS place
  WITH place, seeds[place].item AS seed, seeds[place].fromUser AS fromUser, seeds[place].fromSession AS fromSession
  WHERE fromUser + fromSession > 0
  CALL (seed, since, at, eta, usualLength, ownLengths) {
    MATCH (seed)<-[e:SHARED]-(user) WHERE since <= e.at < at
    WITH user, e, toInteger(round(coalesce([pair IN ownLengths WHERE pair[0] = user.id][-1][1], usualLength) * 1e6)) AS span
    WITH user, collect(DISTINCT e.at - (e.at % span + span) % span) AS sessions
    RETURN collect([user, sessions]) AS sharers, sum(eta + size(sessions)) AS degree
  }
  UNWIND sharers AS sharer
  UNWIND CASE WHEN sharer[0] <> me THEN ['all'] + sharer[1] END AS session
  WITH *, (CASE session WHEN 'all' THEN eta ELSE 1.0 END / degree) ^ rho AS step
  WITH sharer[0] AS user, session, sum(step * fromUser) AS fromUser, sum(step * fromSession) AS fromSession,
    min(place) AS userSeed, min(CASE WHEN fromSession > 0 THEN place END) AS sessionSeed
  WITH user, collect(session) AS sessions,
    collect({user: user, session: session, fromUser: fromUser, fromSession: fromSession, userSeed: userSeed, sessionSeed: sessionSeed}) AS middles

  // Step 3: from each of those to its items. A user's shares are read once, for all of the user's sessions.
  WITH *, toInteger(round(coalesce([pair IN ownLengths WHERE pair[0] = user.id][-1][1], usualLength) * 1e6)) AS span
  CALL (user, sessions, middles, span, since, at) {
    MATCH (user)-[e:SHARED]->(item:Item) WHERE since <= e.at < at
    WITH item, e.at AS time, e.at - (e.at % span + span) % span AS opens
    UNWIND CASE WHEN opens IN sessions THEN ['all', opens] ELSE ['all'] END AS session
    WITH session, item, min(time) AS time
    WITH session, collect([item, time]) AS items
    RETURN [each IN middles WHERE each.session = session][0] AS middle, items
  }
  WITH middle, items, size(items) ^ -rho AS step
  WITH middle, items, step, step * (middle.fromUser + middle.fromSession) AS mass
  UNWIND items AS each
  WITH each[0] AS item, sum(mass) AS score, collect(CASE WHEN explaining THEN [middle, step, each[1]] END) AS arrivals
  WHERE score > 0 AND NOT item IN seen AND CASE WHEN filters = {} THEN true ELSE
    NOT item.id IN coalesce(filters.exclude, []) AND (keys(filters) = ['exclude'] OR coalesce(
      (filters.candidates IS NULL OR item.id IN filters.candidates)
      AND (filters.authors IS NULL OR EXISTS { MATCH ()<-[e:ITEM_FIRST_SHARED]-(x) USING INDEX e:ITEM_FIRST_SHARED(target, at) WHERE e.target = item.number AND e.at < at AND x.id IN filters.authors })
      AND COLLECT { MATCH ()<-[e:ITEM_FIRST_SHARED]-() USING INDEX e:ITEM_FIRST_SHARED(target, at) WHERE e.target = item.number AND e.at < at RETURN e.at ORDER BY e.target, e.at LIMIT 1 }[0]
        >= at - coalesce(toInteger(round(filters.max_age * 1e6)), 1e18), false)) END
  WITH item, score,
    [a IN arrivals WHERE a[0].fromUser > 0 | {walk: 'history', mass: a[1] * a[0].fromUser, nodes: [seeds[a[0].userSeed].item, a[0].user], at: a[2]}]
    + [a IN arrivals WHERE a[0].fromSession > 0 | {walk: 'session', mass: a[1] * a[0].fromSession, nodes: [seeds[a[0].sessionSeed].item, a[0].user], at: a[2]}] AS paths
  WITH item, floor(score * 10 ^ (8 - floor(log10(score))) + 0.5) / 10 ^ (8 - floor(log10(score))) AS score, paths ORDER BY score DESC, item.id
  WITH collect({item: item, score: score, paths: paths}) AS ranked
  RETURN ranked[..top] AS picks
}
UNWIND picks AS pick
RETURN pick.item.id AS item, pick.score AS score, true AS personal,
  [path IN pick.paths WHERE explaining | path{.walk, .mass, .at,
    nodes: [node IN path.nodes WHERE node IS NOT NULL | [[l IN labels(node) WHERE l IN ['User', 'Handle', 'Session', 'Tweet', 'URL', 'Item', 'Hashtag', 'Word', 'Source']][0], node.id]]}] AS paths
