// Recommends what has been shared most lately. For posts. Generated: see cypher/README.md.
// :param {user: 'ana', time: '2024-03-10T12:00:00Z', top: 10, explain: false, filters: {}, weights: {popular: 1.0}, half_lives: [10800.0], curves: {popular: [1.0]}, exponents: {}, shortlist: 0, latest: 5000}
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

// The last steps. Walks that end alike take theirs together, and an edge's decay is their curves' mix of half-lives.
CALL (*) {
  CALL (*) {
    // the last few POST_FIRST_SHARED edges of everybody.
    UNWIND [['popular', everyone]] AS pair
    WITH pair[0] AS walk, pair[1] AS frontier WHERE weights[walk] > 0
    WITH walk, frontier, [i IN range(0, 0) | weights[walk] * curves[walk][i] * halfLives[i] ^ 1.5] AS curve
    UNWIND frontier AS entry
    WITH entry.node AS here, collect({walk: walk, curve: curve, entry: entry}) AS visits,
      sum(entry.weight * curve[0]) AS c0
    WITH *, 1.0 AS damping,
      halfLives[0] AS h0
    CALL (here, at, seen, filters) {
      MATCH ()-[s:POST_FIRST_SHARED]->(item) USING INDEX s:POST_FIRST_SHARED(at) WHERE s.at < at
        AND NOT item IN seen AND CASE WHEN filters = {} THEN true ELSE
          NOT item.id IN coalesce(filters.exclude, []) AND (keys(filters) = ['exclude'] OR coalesce(
            (filters.candidates IS NULL OR item.id IN filters.candidates)
            AND (filters.hashtags IS NULL OR EXISTS { MATCH (item)-[e:POST_SHARED_WITH_TAG]->(x) WHERE e.at < at AND x.id IN filters.hashtags })
            AND (filters.hosts IS NULL OR EXISTS { MATCH (item)-[e:LINKS_TO]->()-[:HOSTED_BY]->(x) WHERE e.at < at AND x.id IN filters.hosts })
            AND (filters.authors IS NULL OR EXISTS { MATCH (item)-[e:WRITTEN_BY]->(x) WHERE e.at < at AND x.id IN filters.authors })
            AND COLLECT { MATCH ()<-[e:POST_FIRST_SHARED]-() USING INDEX e:POST_FIRST_SHARED(target, at) WHERE e.target = item.number AND e.at < at RETURN e.at ORDER BY e.target, e.at LIMIT 1 }[0]
              >= at - coalesce(toInteger(round(filters.max_age * 1e6)), 1e18), false)) END
      RETURN item, s.at AS since ORDER BY s.at DESC, item.id DESC LIMIT toInteger($latest)
    }
    RETURN item, [visits, damping, since, false] AS arrival,
      damping * (c0 * (h0 + (at - since)) ^ -1.5) AS mass
  }
  WITH item, sum(mass) AS total, collect(arrival) AS arrivals
  WHERE total > 0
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
      mass: arrival[1] * visit.entry.weight * (visit.curve[0] * (halfLives[0] + (at - arrival[2])) ^ -1.5)}
  } ELSE [] END}) AS best
}
CALL (*) {
  UNWIND range(0, size(best) - 1) AS place
  WITH best[place].item AS item, best[place].paths AS paths,
    best[place].total AS score
  WITH item, floor(score * 10 ^ (8 - floor(log10(score))) + 0.5) / 10 ^ (8 - floor(log10(score))) AS score, paths ORDER BY score DESC, item.id
  WITH collect({item: item, score: score, paths: paths}) AS ranked
  RETURN ranked[..top] AS picks
}
WITH picks, explaining, any(each IN reached WHERE any(arrival IN each.arrivals WHERE arrival[3])) AS personal
UNWIND picks AS pick
RETURN pick.item.id AS item, pick.score AS score, personal AS personal,
  [path IN pick.paths WHERE explaining | path{.walk, .mass, .at,
    nodes: [node IN path.nodes WHERE node IS NOT NULL | [[l IN labels(node) WHERE l IN ['User', 'Handle', 'Session', 'Tweet', 'URL', 'Item', 'Hashtag', 'Word', 'Source']][0], node.id]]}] AS paths
