// Recommends posts by paths through users, their sessions and a trained model's topics. Generated: see
// cypher/README.md.
// :param {user: 'ana', time: '2024-03-10T12:00:00Z', top: 10, explain: false, filters: {}, model: null, beta: 0.5, propagate: true, compare: 'walk', empty_session: 'latest', window: null, session_length: 86400.0, session_lengths: []}
WITH $user AS name, datetime($time).epochSeconds * 1000000 + datetime($time).microsecond AS at,
  toInteger($top) AS top, $explain AS explaining, $filters AS filters,
  toFloat($beta) AS beta, $propagate AS propagating, $compare AS compare, $empty_session AS emptySession,
  $session_length AS usualLength, $session_lengths AS ownLengths
WITH *, at - coalesce(toInteger(round($window * 1e6)), 1000000000000000000) AS since
// The topics of the model with this digest or, given null, of the newest that has seen nothing from this time on.
WITH *, COLLECT {
  MATCH (m:GraphrecModel) WHERE m.topics = $model OR ($model IS NULL AND m.cutoff <= at)
  RETURN m.topics ORDER BY m.cutoff DESC, m.id LIMIT 1 }[0] AS model
WITH *, COLLECT { MATCH (topic:Topic {model: model}) RETURN topic ORDER BY topic.place } AS topics
WHERE size(topics) > 0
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
// What the user has shared, and the user's posts that are known only by handle.
WITH *, COLLECT { MATCH ()-[e:POST_FIRST_SHARED]->(item) USING INDEX e:POST_FIRST_SHARED(source, at) WHERE e.source = me.number AND e.at < at RETURN item }
  + COLLECT { UNWIND handles AS handle MATCH ()<-[e:WRITTEN_BY]-(item) USING INDEX e:WRITTEN_BY(target, at) WHERE e.target = handle.number AND e.at < at RETURN item } AS seen

// From each user and session through its posts to their topics. Every step below uses these sums, so they are read once.
// A post's weights sum to 1, so a session's sum to the number of its posts.
CALL (model, since, at, usualLength, ownLengths) {
  MATCH (user:User)
  WITH user, toInteger(round(coalesce([pair IN ownLengths WHERE pair[0] = user.id][-1][1], usualLength) * 1e6)) AS span
  CALL (user, span, model, since, at) {
    MATCH ()-[e:POST_FIRST_SHARED]->(post) USING INDEX e:POST_FIRST_SHARED(source, at) WHERE e.source = user.number AND since <= e.at < at
    WITH post, e.at - (e.at % span + span) % span AS opens
    MATCH (post)-[a:ABOUT]->(topic) WHERE topic.model = model AND a.since < at AND coalesce(a.until, at) >= at
    WITH opens, topic.place AS place, sum(a.weight) AS weight
    WITH opens, round(sum(weight)) AS posts, collect([place, weight]) AS about ORDER BY opens
    RETURN collect({opens: opens, posts: posts, about: about}) AS sessions, sum(posts) AS posts
  }
  WITH * WHERE posts > 0
  RETURN collect({user: user, span: span, posts: posts, sessions: sessions}) AS sharers
}

// Step 1: beta from the user to the topics of the user's posts, and 1 - beta from the query session to those of its own.
WITH *, [each IN sharers WHERE each.user = me][0] AS mine WHERE mine IS NOT NULL
CALL (mine, topics, beta, emptySession, at) {
  WITH mine.sessions[-1] AS latest, mine.span AS span
  WITH CASE WHEN emptySession = 'latest' OR latest.opens = at - (at % span + span) % span THEN latest.opens END AS current
  UNWIND mine.sessions + {about: [topic IN topics | [topic.place, 0.0]]} AS session
  UNWIND session.about AS edge
  WITH edge[0] AS place, sum(edge[1] / mine.posts * CASE WHEN current IS NULL THEN 1.0 ELSE beta END) AS history,
    sum(CASE WHEN session.opens = current THEN edge[1] / session.posts * (1 - beta) ELSE 0.0 END) AS recent ORDER BY place
  RETURN collect(history) AS fromUser, collect(recent) AS fromSession
}

// A topic hands on what it gets in proportion to its edges' weights, so each is divided by their sum.
CALL (sharers, topics) {
  UNWIND sharers + {sessions: [{about: [topic IN topics | [topic.place, 0.0]]}]} AS sharer
  UNWIND sharer.sessions AS session
  UNWIND session.about AS edge
  WITH edge[0] AS place, sum(edge[1]) AS mass ORDER BY place
  RETURN collect(CASE WHEN mass > 0 THEN 1 / mass ELSE 0.0 END) AS perMass
}

CALL (sharers, topics, perMass, fromUser, fromSession, propagating) {
  CALL (*) {
    // Step 2: from the topics through their posts to sessions and users. Of the two, the one with fewer posts gets more.
    UNWIND CASE WHEN propagating THEN sharers END AS sharer
    WITH sharer.posts AS posts, [session IN sharer.sessions | session{.posts, .about,
      history: reduce(total = 0.0, edge IN session.about | total + edge[1] * perMass[edge[0]] * fromUser[edge[0]]) / (session.posts + sharer.posts),
      recent: reduce(total = 0.0, edge IN session.about | total + edge[1] * perMass[edge[0]] * fromSession[edge[0]]) / (session.posts + sharer.posts)
    }] AS sessions
    // Step 3: each of those gives its posts equal parts, and they their topics. What arrives is the preference.
    WITH posts, sessions,
      reduce(total = 0.0, session IN sessions | total + session.history * session.posts) / posts AS history,
      reduce(total = 0.0, session IN sessions | total + session.recent * session.posts) / posts AS recent
    UNWIND sessions AS session
    WITH session.about AS about, history + session.history * posts / session.posts AS history,
      recent + session.recent * posts / session.posts AS recent
    UNWIND about AS edge
    RETURN edge[0] AS place, sum(edge[1] * history) AS history, sum(edge[1] * recent) AS recent
    UNION ALL
    UNWIND range(0, size(topics) - 1) AS place
    RETURN place, CASE WHEN propagating THEN 0.0 ELSE fromUser[place] END AS history,
      CASE WHEN propagating THEN 0.0 ELSE fromSession[place] END AS recent
  }
  WITH place, sum(history) AS history, sum(recent) AS recent ORDER BY place
  RETURN collect(history + recent) AS preference, collect({history: history, session: recent}) AS sources
}
// 'walk' takes the step from a topic to its posts once more. The others compare the preference with a post's weights.
WITH *, [place IN range(0, size(topics) - 1) | preference[place] * CASE compare WHEN 'walk' THEN perMass[place] ELSE 1.0 END] AS liking,
  reduce(total = 0.0, each IN preference | total + each * each) AS squaredPreference

// From the topics to all their posts. Only the best are then checked against the filters.
CALL (topics, liking, squaredPreference, compare, since, at, seen, filters) {
  UNWIND topics AS topic
  WITH topic, liking[topic.place] AS liked
  MATCH (topic)<-[a:ABOUT]-(item) WHERE a.since < at AND coalesce(a.until, at) >= at
  WITH item, liked, a.weight AS weight
  WITH item, sum(CASE compare
    WHEN 'hellinger' THEN sqrt(liked * weight)
    WHEN 'jensen-shannon' THEN CASE liked WHEN 0.0 THEN 0.0
      ELSE (liked * log(1 + weight / liked) + weight * log(1 + liked / weight)) / log(4) END
    ELSE liked * weight END) AS terms, sum(weight * weight) AS squared
  WITH item, terms, CASE WHEN compare IN ['walk', 'dot'] THEN terms
    WHEN compare = 'cosine' THEN terms / sqrt(squared * squaredPreference)
    WHEN terms < 1 THEN 1 - sqrt(1 - terms) ELSE 1.0 END AS exact
  WHERE exact > 0
  WITH item, exact / terms AS scale, floor(exact * 10 ^ (8 - floor(log10(exact))) + 0.5) / 10 ^ (8 - floor(log10(exact))) AS score ORDER BY score DESC, item.id
  WITH * WHERE NOT item IN seen AND CASE WHEN filters = {} THEN true ELSE
    NOT item.id IN coalesce(filters.exclude, []) AND (keys(filters) = ['exclude'] OR coalesce(
      (filters.candidates IS NULL OR item.id IN filters.candidates)
      AND (filters.hashtags IS NULL OR EXISTS { MATCH (item)-[e:POST_SHARED_WITH_TAG]->(x) WHERE e.at < at AND x.id IN filters.hashtags })
      AND (filters.hosts IS NULL OR EXISTS { MATCH (item)-[e:LINKS_TO]->()-[:HOSTED_BY]->(x) WHERE e.at < at AND x.id IN filters.hosts })
      AND (filters.authors IS NULL OR EXISTS { MATCH (item)-[e:WRITTEN_BY]->(x) WHERE e.at < at AND x.id IN filters.authors })
      AND COLLECT { MATCH ()<-[e:POST_FIRST_SHARED]-() USING INDEX e:POST_FIRST_SHARED(target, at) WHERE e.target = item.number AND e.at < at RETURN e.at ORDER BY e.target, e.at LIMIT 1 }[0]
        >= at - coalesce(toInteger(round(filters.max_age * 1e6)), 1e18), false)) END
    AND since <= COLLECT { MATCH ()<-[e:POST_FIRST_SHARED]-() USING INDEX e:POST_FIRST_SHARED(target, at) WHERE e.target = item.number AND e.at < at RETURN e.at ORDER BY e.target, e.at LIMIT 1 }[0]
  WITH * LIMIT toInteger($top)
  RETURN collect({item: item, score: score, scale: scale}) AS picks
}

// A path is a source and a topic, with their part of the score.
UNWIND picks AS pick
WITH *, pick.item AS post
RETURN post.id AS item, pick.score AS score, true AS personal, COLLECT {
  MATCH (post)-[a:ABOUT]->(topic) WHERE explaining AND topic.model = model AND a.since < at AND coalesce(a.until, at) >= at
  WITH topic, a, a.weight AS weight, liking[topic.place] AS liked WHERE liked > 0
  UNWIND ['history', 'session'] AS walk
  WITH *, sources[topic.place][walk] / preference[topic.place] * pick.scale * CASE compare
    WHEN 'hellinger' THEN sqrt(liked * weight)
    WHEN 'jensen-shannon' THEN CASE liked WHEN 0.0 THEN 0.0
      ELSE (liked * log(1 + weight / liked) + weight * log(1 + liked / weight)) / log(4) END
    ELSE liked * weight END AS mass
  WHERE mass > 0
  RETURN {walk: walk, mass: mass, at: a.since, topic: topic.place, words: topic.name} ORDER BY walk, topic.place } AS paths
