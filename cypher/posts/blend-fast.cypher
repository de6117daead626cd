// Recommends by fewer walks than blend, with tighter caps. For posts. Generated: see cypher/README.md.
// :param {user: 'ana', time: '2024-03-10T12:00:00Z', top: 10, explain: false, filters: {}, weights: {peers: 1.0, popular: 0.0007, attention: 1.0, fans: 0.3, follows: 0.5, mentions: 0.7, source: 1.5}, half_lives: [60.0, 900.0, 10800.0, 172800.0, 2592000.0], curves: {peers: [2.0, 0.4, 0.2, 0.005, 0.002], popular: [2.0, 0.4, 0.2, 0.005, 0.002], attention: [2.0, 0.4, 0.2, 0.005, 0.002], fans: [2.0, 0.4, 0.2, 0.005, 0.002], follows: [2.0, 0.4, 0.2, 0.005, 0.002], mentions: [2.0, 0.4, 0.2, 0.005, 0.002], source: [2.0, 0.4, 0.2, 0.005, 0.002]}, exponents: {}, shortlist: 0}
WITH $user AS name, datetime($time).epochSeconds * 1000000 + datetime($time).microsecond AS at,
  toInteger($top) AS top, $explain AS explaining, $filters AS filters,
  $weights AS weights, $curves AS curves, [seconds IN $half_lives | seconds * 1e6] AS halfLives,
  $exponents AS exponents, toInteger($shortlist) AS shortlist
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

// A frontier is a list of nodes, each with a weight, the time of the edge that led to it, and one trail to it.
WITH *, [node IN [me] + handles WHERE node IS NOT NULL | {node: node, weight: 1.0, at: at, trail: []}] AS origin,
  [{weight: 1.0, at: at, trail: []}] AS everyone

// peers, source: the last 60 POST_FIRST_SHARED edges from each User (half-life 30d); keep 60.
CALL (at, me, weights, origin) {
  UNWIND CASE WHEN weights.peers + weights.source > 0 THEN origin END AS entry
  WITH entry, entry.node AS here
  WITH *, entry.weight AS weight
  CALL (here, me, at) {
    MATCH ()-[e:POST_FIRST_SHARED]->(there) USING INDEX e:POST_FIRST_SHARED(source, at) WHERE e.source = here.number AND e.at < at AND there <> me
    RETURN there, e.at AS since ORDER BY e.source DESC, e.at DESC, there.id DESC LIMIT 60
  }
  WITH there, sum(weight * (1 + (at - since) / 2592000e6) ^ -1.5) AS weight,
    max(since) AS since, collect(entry)[0] AS parent
  ORDER BY floor(weight * 10 ^ (8 - floor(log10(weight))) + 0.5) / 10 ^ (8 - floor(log10(weight))) DESC, there.id LIMIT 60
  WITH sum(weight) AS total, collect({node: there, weight: weight, at: since, trail: parent.trail + there}) AS kept
  RETURN [each IN kept | each{.*, weight: each.weight / total}] AS peers1
}

// peers: the last 7 POST_FIRST_SHARED edges into each Tweet; keep 20.
CALL (at, me, weights, peers1) {
  UNWIND CASE WHEN weights.peers > 0 THEN peers1 END AS entry
  WITH entry, entry.node AS here
  WITH *, entry.weight / (COUNT { (here)<-[:POST_FIRST_SHARED]-() }
    - COUNT { MATCH ()<-[e:POST_FIRST_SHARED]-() USING INDEX e:POST_FIRST_SHARED(target, at) WHERE e.target = here.number AND e.at >= at }) ^ 1.0 AS weight
  CALL (here, me, at) {
    MATCH ()<-[e:POST_FIRST_SHARED]-(there) USING INDEX e:POST_FIRST_SHARED(target, at) WHERE e.target = here.number AND e.at < at AND there <> me
    RETURN there, e.at AS since ORDER BY e.target DESC, e.at DESC, there.id DESC LIMIT 7
  }
  WITH there, sum(weight) AS weight,
    max(since) AS since, collect(entry)[0] AS parent
  ORDER BY floor(weight * 10 ^ (8 - floor(log10(weight))) + 0.5) / 10 ^ (8 - floor(log10(weight))) DESC, there.id LIMIT 20
  WITH sum(weight) AS total, collect({node: there, weight: weight, at: since, trail: parent.trail + there}) AS kept
  RETURN [each IN kept | each{.*, weight: each.weight / total}] AS peers2
}

// attention: the last 36 ATTENDS edges from each User (half-life 30d); keep 16.
CALL (at, me, weights, origin) {
  UNWIND CASE WHEN weights.attention > 0 THEN origin END AS entry
  WITH entry, entry.node AS here
  WITH *, entry.weight AS weight
  CALL (here, me, at) {
    MATCH ()-[e:ATTENDS]->(account) USING INDEX e:ATTENDS(source, at) WHERE e.source = here.number AND e.at < at
    WITH e, account, CASE WHEN account:Handle THEN COLLECT {
      MATCH ()<-[h:USES_HANDLE]-(holder) USING INDEX h:USES_HANDLE(target, at) WHERE h.target = account.number AND h.at < at
      RETURN holder ORDER BY h.target DESC, h.at DESC, holder.id DESC LIMIT 1 }[0] ELSE account END AS there
    WHERE there <> me
    RETURN there, e.at AS since ORDER BY e.source DESC, e.at DESC, account.id DESC LIMIT 36
  }
  WITH there, sum(weight * (1 + (at - since) / 2592000e6) ^ -1.5) AS weight,
    max(since) AS since, collect(entry)[0] AS parent
  ORDER BY floor(weight * 10 ^ (8 - floor(log10(weight))) + 0.5) / 10 ^ (8 - floor(log10(weight))) DESC, there.id LIMIT 16
  WITH sum(weight) AS total, collect({node: there, weight: weight, at: since, trail: parent.trail + there}) AS kept
  RETURN [each IN kept | each{.*, weight: each.weight / total}] AS attention1
}

// fans: the last 36 ATTENDS edges into each User (half-life 30d); keep 16.
CALL (at, me, weights, origin) {
  UNWIND CASE WHEN weights.fans > 0 THEN origin END AS entry
  WITH entry, entry.node AS here
  WITH *, entry.weight AS weight
  CALL (here, me, at) {
    MATCH ()<-[e:ATTENDS]-(there) USING INDEX e:ATTENDS(target, at) WHERE e.target = here.number AND e.at < at AND there <> me
    RETURN there, e.at AS since ORDER BY e.target DESC, e.at DESC, there.id DESC LIMIT 36
  }
  WITH there, sum(weight * (1 + (at - since) / 2592000e6) ^ -1.5) AS weight,
    max(since) AS since, collect(entry)[0] AS parent
  ORDER BY floor(weight * 10 ^ (8 - floor(log10(weight))) + 0.5) / 10 ^ (8 - floor(log10(weight))) DESC, there.id LIMIT 16
  WITH sum(weight) AS total, collect({node: there, weight: weight, at: since, trail: parent.trail + there}) AS kept
  RETURN [each IN kept | each{.*, weight: each.weight / total}] AS fans1
}

// follows: the last 100 FOLLOWS edges from each User; keep 100.
CALL (at, me, weights, origin) {
  UNWIND CASE WHEN weights.follows > 0 THEN origin END AS entry
  WITH entry, entry.node AS here
  WITH *, entry.weight AS weight
  CALL (here, me, at) {
    MATCH ()-[e:FOLLOWS]->(account) USING INDEX e:FOLLOWS(source, at) WHERE e.source = here.number AND e.at < at
    WITH e, account, CASE WHEN account:Handle THEN COLLECT {
      MATCH ()<-[h:USES_HANDLE]-(holder) USING INDEX h:USES_HANDLE(target, at) WHERE h.target = account.number AND h.at < at
      RETURN holder ORDER BY h.target DESC, h.at DESC, holder.id DESC LIMIT 1 }[0] ELSE account END AS there
    WHERE there <> me
    RETURN there, e.at AS since ORDER BY e.source DESC, e.at DESC, account.id DESC LIMIT 100
  }
  WITH there, sum(weight) AS weight,
    max(since) AS since, collect(entry)[0] AS parent
  ORDER BY floor(weight * 10 ^ (8 - floor(log10(weight))) + 0.5) / 10 ^ (8 - floor(log10(weight))) DESC, there.id LIMIT 100
  WITH sum(weight) AS total, collect({node: there, weight: weight, at: since, trail: parent.trail + there}) AS kept
  RETURN [each IN kept | each{.*, weight: each.weight / total}] AS follows1
}

// source: the last 1 WRITTEN_BY edges from each Tweet; keep 20.
CALL (at, me, weights, peers1) {
  UNWIND CASE WHEN weights.source > 0 THEN peers1 END AS entry
  WITH entry, entry.node AS here
  WITH *, entry.weight AS weight
  CALL (here, me, at) {
    MATCH (here)-[e:WRITTEN_BY]->(there) WHERE e.at < at AND there <> me
    RETURN there, e.at AS since ORDER BY e.at DESC, there.id DESC LIMIT 1
  }
  WITH there, sum(weight) AS weight,
    max(since) AS since, collect(entry)[0] AS parent
  ORDER BY floor(weight * 10 ^ (8 - floor(log10(weight))) + 0.5) / 10 ^ (8 - floor(log10(weight))) DESC, there.id LIMIT 20
  WITH sum(weight) AS total, collect({node: there, weight: weight, at: since, trail: parent.trail + there}) AS kept
  RETURN [each IN kept | each{.*, weight: each.weight / total}] AS source2
}

// The last steps. Walks that end alike take theirs together, and an edge's decay is their curves' mix of half-lives.
CALL (*) {
  CALL (*) {
    // the last 8 POST_FIRST_SHARED edges from each User.
    UNWIND [['peers', peers2], ['attention', attention1], ['fans', fans1], ['follows', follows1]] AS pair
    WITH pair[0] AS walk, pair[1] AS frontier WHERE weights[walk] > 0
    WITH walk, frontier, [i IN range(0, 4) | weights[walk] * curves[walk][i] * halfLives[i] ^ 1.5] AS curve
    UNWIND frontier AS entry
    WITH entry.node AS here, collect({walk: walk, curve: curve, entry: entry}) AS visits,
      sum(entry.weight * curve[0]) AS c0, sum(entry.weight * curve[1]) AS c1, sum(entry.weight * curve[2]) AS c2, sum(entry.weight * curve[3]) AS c3, sum(entry.weight * curve[4]) AS c4
    WITH *, (COUNT { (here)-[:POST_FIRST_SHARED]->() }
      - COUNT { MATCH ()-[e:POST_FIRST_SHARED]->() USING INDEX e:POST_FIRST_SHARED(source, at) WHERE e.source = here.number AND e.at >= at }) ^ -0.5 AS damping,
      halfLives[0] AS h0, halfLives[1] AS h1, halfLives[2] AS h2, halfLives[3] AS h3, halfLives[4] AS h4
    CALL (here, at) {
      MATCH ()-[e:POST_FIRST_SHARED]->(item) USING INDEX e:POST_FIRST_SHARED(source, at) WHERE e.source = here.number AND e.at < at
      RETURN item, e.at AS since ORDER BY e.source DESC, e.at DESC, item.id DESC LIMIT 8
    }
    RETURN item, [visits, damping, since, true] AS arrival,
      damping * (c0 * (h0 + (at - since)) ^ -1.5 + c1 * (h1 + (at - since)) ^ -1.5 + c2 * (h2 + (at - since)) ^ -1.5 + c3 * (h3 + (at - since)) ^ -1.5 + c4 * (h4 + (at - since)) ^ -1.5) AS mass
    UNION ALL
    // the last 96 POST_FIRST_SHARED edges of everybody.
    UNWIND [['popular', everyone]] AS pair
    WITH pair[0] AS walk, pair[1] AS frontier WHERE weights[walk] > 0
    WITH walk, frontier, [i IN range(0, 4) | weights[walk] * curves[walk][i] * halfLives[i] ^ 1.5] AS curve
    UNWIND frontier AS entry
    WITH entry.node AS here, collect({walk: walk, curve: curve, entry: entry}) AS visits,
      sum(entry.weight * curve[0]) AS c0, sum(entry.weight * curve[1]) AS c1, sum(entry.weight * curve[2]) AS c2, sum(entry.weight * curve[3]) AS c3, sum(entry.weight * curve[4]) AS c4
    WITH *, 1.0 AS damping,
      halfLives[0] AS h0, halfLives[1] AS h1, halfLives[2] AS h2, halfLives[3] AS h3, halfLives[4] AS h4
    CALL (here, at) {
      MATCH ()-[e:POST_FIRST_SHARED]->(item) USING INDEX e:POST_FIRST_SHARED(at) WHERE e.at < at
      RETURN item, e.at AS since ORDER BY e.at DESC, item.id DESC LIMIT 96
    }
    RETURN item, [visits, damping, since, false] AS arrival,
      damping * (c0 * (h0 + (at - since)) ^ -1.5 + c1 * (h1 + (at - since)) ^ -1.5 + c2 * (h2 + (at - since)) ^ -1.5 + c3 * (h3 + (at - since)) ^ -1.5 + c4 * (h4 + (at - since)) ^ -1.5) AS mass
    UNION ALL
    // the last 12 POST_ADDRESSED_TO edges into each User.
    UNWIND [['mentions', origin]] AS pair
    WITH pair[0] AS walk, pair[1] AS frontier WHERE weights[walk] > 0
    WITH walk, frontier, [i IN range(0, 4) | weights[walk] * curves[walk][i] * halfLives[i] ^ 1.5] AS curve
    UNWIND frontier AS entry
    WITH entry.node AS here, collect({walk: walk, curve: curve, entry: entry}) AS visits,
      sum(entry.weight * curve[0]) AS c0, sum(entry.weight * curve[1]) AS c1, sum(entry.weight * curve[2]) AS c2, sum(entry.weight * curve[3]) AS c3, sum(entry.weight * curve[4]) AS c4
    WITH *, 1.0 AS damping,
      halfLives[0] AS h0, halfLives[1] AS h1, halfLives[2] AS h2, halfLives[3] AS h3, halfLives[4] AS h4
    CALL (here, at) {
      MATCH ()<-[e:POST_ADDRESSED_TO]-(item) USING INDEX e:POST_ADDRESSED_TO(target, at) WHERE e.target = here.number AND e.at < at
      RETURN item, e.at AS since ORDER BY e.target DESC, e.at DESC, item.id DESC LIMIT 12
    }
    RETURN item, [visits, damping, since, true] AS arrival,
      damping * (c0 * (h0 + (at - since)) ^ -1.5 + c1 * (h1 + (at - since)) ^ -1.5 + c2 * (h2 + (at - since)) ^ -1.5 + c3 * (h3 + (at - since)) ^ -1.5 + c4 * (h4 + (at - since)) ^ -1.5) AS mass
    UNION ALL
    // the last 3 WRITTEN_BY edges into each User.
    UNWIND [['source', source2]] AS pair
    WITH pair[0] AS walk, pair[1] AS frontier WHERE weights[walk] > 0
    WITH walk, frontier, [i IN range(0, 4) | weights[walk] * curves[walk][i] * halfLives[i] ^ 1.5] AS curve
    UNWIND frontier AS entry
    WITH entry.node AS here, collect({walk: walk, curve: curve, entry: entry}) AS visits,
      sum(entry.weight * curve[0]) AS c0, sum(entry.weight * curve[1]) AS c1, sum(entry.weight * curve[2]) AS c2, sum(entry.weight * curve[3]) AS c3, sum(entry.weight * curve[4]) AS c4
    WITH *, (COUNT { (here)<-[:WRITTEN_BY]-() }
      - COUNT { MATCH ()<-[e:WRITTEN_BY]-() USING INDEX e:WRITTEN_BY(target, at) WHERE e.target = here.number AND e.at >= at }) ^ -0.5 AS damping,
      halfLives[0] AS h0, halfLives[1] AS h1, halfLives[2] AS h2, halfLives[3] AS h3, halfLives[4] AS h4
    CALL (here, at) {
      MATCH ()<-[e:WRITTEN_BY]-(item) USING INDEX e:WRITTEN_BY(target, at) WHERE e.target = here.number AND e.at < at
      RETURN item, e.at AS since ORDER BY e.target DESC, e.at DESC, item.id DESC LIMIT 3
    }
    RETURN item, [visits, damping, since, true] AS arrival,
      damping * (c0 * (h0 + (at - since)) ^ -1.5 + c1 * (h1 + (at - since)) ^ -1.5 + c2 * (h2 + (at - since)) ^ -1.5 + c3 * (h3 + (at - since)) ^ -1.5 + c4 * (h4 + (at - since)) ^ -1.5) AS mass
  }
  WITH item, sum(mass) AS total, collect(arrival) AS arrivals
  WHERE total > 0 AND NOT item IN seen AND CASE WHEN filters = {} THEN true ELSE
    NOT item.id IN coalesce(filters.exclude, []) AND (keys(filters) = ['exclude'] OR coalesce(
      (filters.candidates IS NULL OR item.id IN filters.candidates)
      AND (filters.hashtags IS NULL OR EXISTS { MATCH (item)-[e:POST_SHARED_WITH_TAG]->(x) WHERE e.at < at AND x.id IN filters.hashtags })
      AND (filters.hosts IS NULL OR EXISTS { MATCH (item)-[e:LINKS_TO]->()-[:HOSTED_BY]->(x) WHERE e.at < at AND x.id IN filters.hosts })
      AND (filters.authors IS NULL OR EXISTS { MATCH (item)-[e:WRITTEN_BY]->(x) WHERE e.at < at AND x.id IN filters.authors })
      AND COLLECT { MATCH ()<-[e:POST_FIRST_SHARED]-() USING INDEX e:POST_FIRST_SHARED(target, at) WHERE e.target = item.number AND e.at < at RETURN e.at ORDER BY e.target, e.at LIMIT 1 }[0]
        >= at - coalesce(toInteger(round(filters.max_age * 1e6)), 1e18), false)) END
    AND EXISTS { (item)<-[e:POST_FIRST_SHARED]-() WHERE e.at < at }
  WITH item, total, arrivals ORDER BY total DESC
  RETURN collect({item: item, total: total, arrivals: arrivals}) AS reached
}

// The best sums, equal ones by key, each with its paths.
CALL (*) {
  WITH CASE WHEN top > shortlist THEN top ELSE shortlist END AS wanted
  WITH wanted, coalesce(reached[wanted - 1].total, 0) * (1 - 2e-8) AS least
  UNWIND reached AS each
  WITH wanted, each WHERE each.total >= least
  WITH wanted, each ORDER BY floor(each.total * 10 ^ (8 - floor(log10(each.total))) + 0.5) / 10 ^ (8 - floor(log10(each.total))) DESC, each.item.id
  WITH wanted, collect(each) AS ordered
  UNWIND ordered[..wanted] AS each
  RETURN collect(each{.item, .total, paths: CASE WHEN explaining OR shortlist > 0 THEN COLLECT {
    UNWIND each.arrivals AS arrival UNWIND arrival[0] AS visit
    RETURN {walk: visit.walk, nodes: visit.entry.trail, at: arrival[2],
      mass: arrival[1] * visit.entry.weight * (visit.curve[0] * (halfLives[0] + (at - arrival[2])) ^ -1.5 + visit.curve[1] * (halfLives[1] + (at - arrival[2])) ^ -1.5 + visit.curve[2] * (halfLives[2] + (at - arrival[2])) ^ -1.5 + visit.curve[3] * (halfLives[3] + (at - arrival[2])) ^ -1.5 + visit.curve[4] * (halfLives[4] + (at - arrival[2])) ^ -1.5)}
  } ELSE [] END}) AS best
}

// With exponents, each of the shortlist's sums is multiplied by its signals' powers, and the others by the least product.
CALL (*) {
  WITH 1 AS once WHERE shortlist > 0
  WITH COLLECT {
    MATCH ()-[e:ATTENDS]->(account) USING INDEX e:ATTENDS(source, at) WHERE e.source = me.number AND e.at < at
    RETURN account ORDER BY e.source DESC, e.at DESC, account.id DESC LIMIT 200 } AS attended
  UNWIND best[..shortlist] AS each
  WITH attended, each, each.item AS item
  WITH *, COLLECT {
    MATCH ()<-[e:POST_FIRST_SHARED]-(sharer) USING INDEX e:POST_FIRST_SHARED(target, at) WHERE e.target = item.number AND e.at < at
    RETURN [e.at, sharer] ORDER BY e.target, e.at, sharer.id } AS shares
  WITH *, shares[0][1] AS first, shares[-1][1] AS last, coalesce(shares[0][0], at) AS born,
    COLLECT { MATCH (item)-[e:WRITTEN_BY]->(account) WHERE e.at < at RETURN account }[0] AS author,
    CASE WHEN shares = [] THEN [at] ELSE [share IN shares | share[0]] END AS times
  WITH each, {
    sum: each.total,
    shares: size(times),
    age: (60000000 + at - times[0]) / 1e6,
    idle: (60000000 + at - times[-1]) / 1e6,
    pace: (60000000 + at - coalesce(times[-2], times[0])) / 1e6,
    lately: 1 + size([share IN shares WHERE share[0] >= at - 259200000000]),
    passed: 1 + COUNT { MATCH ()-[e:POST_FIRST_SHARED]->() USING INDEX e:POST_FIRST_SHARED(source, at) WHERE e.source = me.number AND born <= e.at < at },
    first_sharer: CASE WHEN first IS NULL THEN 1 ELSE (COUNT { (first)-[:POST_FIRST_SHARED]->() }
      - COUNT { MATCH ()-[e:POST_FIRST_SHARED]->() USING INDEX e:POST_FIRST_SHARED(source, at) WHERE e.source = first.number AND e.at >= at }) END,
    last_sharer: CASE WHEN last IS NULL THEN 1 ELSE (COUNT { (last)-[:POST_FIRST_SHARED]->() }
      - COUNT { MATCH ()-[e:POST_FIRST_SHARED]->() USING INDEX e:POST_FIRST_SHARED(source, at) WHERE e.source = last.number AND e.at >= at }) END,
    attended: 1 + size([account IN attended WHERE account = first]),
    author_fans: 1 + CASE WHEN author IS NULL OR first IS NULL THEN 0 ELSE (COUNT { (author)<-[:ATTENDS]-() }
      - COUNT { MATCH ()<-[e:ATTENDS]-() USING INDEX e:ATTENDS(target, at) WHERE e.target = author.number AND e.at >= at }) END
  } AS signals
  WITH reduce(product = 1.0, signal IN keys(exponents) | product * coalesce(signals[signal],
    0.05 + reduce(part = 0.0, path IN [p IN each.paths WHERE p.walk = signal] | part + path.mass) / each.total
  ) ^ exponents[signal]) AS factor
  RETURN collect(factor) AS factors, min(factor) AS leastFactor
}
CALL (*) {
  UNWIND range(0, size(best) - 1) AS place
  WITH place WHERE place < shortlist OR top >= shortlist
  WITH best[place].item AS item, best[place].paths AS paths,
    best[place].total * coalesce(factors[place], leastFactor, 1.0) AS score
  WITH item, floor(score * 10 ^ (8 - floor(log10(score))) + 0.5) / 10 ^ (8 - floor(log10(score))) AS score, paths ORDER BY score DESC, item.id
  WITH collect({item: item, score: score, paths: paths}) AS ranked
  RETURN ranked[..top] AS picks
}
WITH picks, explaining, any(each IN reached WHERE any(arrival IN each.arrivals WHERE arrival[3])) AS personal
UNWIND picks AS pick
RETURN pick.item.id AS item, pick.score AS score, personal AS personal,
  [path IN pick.paths WHERE explaining | path{.walk, .mass, .at,
    nodes: [node IN path.nodes WHERE node IS NOT NULL | [[l IN labels(node) WHERE l IN ['User', 'Handle', 'Session', 'Tweet', 'URL', 'Item', 'Hashtag', 'Word', 'Source']][0], node.id]]}] AS paths
