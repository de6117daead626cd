// Lists the items with the same sharers, hashtags and words as one item. For posts. Generated: see cypher/README.md.
// :param {item: '1', time: '2024-03-10T12:00:00Z', top: 10, explain: false, filters: {}, weights: {sharers: 1.0, tags: 0.3, words: 3.0}, half_lives: [31536000.0], curves: {sharers: [1.0], tags: [1.0], words: [1.0]}, exponents: {}, shortlist: 0}
WITH $item AS name, datetime($time).epochSeconds * 1000000 + datetime($time).microsecond AS at,
  toInteger($top) AS top, $explain AS explaining, $filters AS filters,
  $weights AS weights, $curves AS curves, [seconds IN $half_lives | seconds * 1e6] AS halfLives,
  $exponents AS exponents, toInteger($shortlist) AS shortlist
MATCH (me:Tweet {id: name})
WITH *, [] AS handles, [me] AS seen

// A frontier is a list of nodes, each with a weight, the time of the edge that led to it, and one trail to it.
WITH *, [node IN [me] + handles WHERE node IS NOT NULL | {node: node, weight: 1.0, at: at, trail: []}] AS origin,
  [{weight: 1.0, at: at, trail: []}] AS everyone

// sharers: the last 200 POST_FIRST_SHARED edges into each Tweet; keep 200.
CALL (at, me, weights, origin) {
  UNWIND CASE WHEN weights.sharers > 0 THEN origin END AS entry
  WITH entry, entry.node AS here
  WITH *, entry.weight AS weight
  CALL (here, me, at) {
    MATCH ()<-[e:POST_FIRST_SHARED]-(there) USING INDEX e:POST_FIRST_SHARED(target, at) WHERE e.target = here.number AND e.at < at AND there <> me
    RETURN there, e.at AS since ORDER BY e.target DESC, e.at DESC, there.id DESC LIMIT 200
  }
  WITH there, sum(weight) AS weight,
    max(since) AS since, collect(entry)[0] AS parent
  ORDER BY floor(weight * 10 ^ (8 - floor(log10(weight))) + 0.5) / 10 ^ (8 - floor(log10(weight))) DESC, there.id LIMIT 200
  WITH sum(weight) AS total, collect({node: there, weight: weight, at: since, trail: parent.trail + there}) AS kept
  RETURN [each IN kept | each{.*, weight: each.weight / total}] AS sharers1
}

// tags: the last 200 POST_SHARED_WITH_TAG edges from each Tweet; keep 20.
CALL (at, me, weights, origin) {
  UNWIND CASE WHEN weights.tags > 0 THEN origin END AS entry
  WITH entry, entry.node AS here
  WITH *, entry.weight AS weight
  CALL (here, me, at) {
    MATCH (here)-[e:POST_SHARED_WITH_TAG]->(there) WHERE e.at < at AND there <> me
    RETURN there, e.at AS since ORDER BY e.at DESC, there.id DESC LIMIT 200
  }
  WITH there, sum(weight) AS weight,
    max(since) AS since, collect(entry)[0] AS parent
  ORDER BY floor(weight * 10 ^ (8 - floor(log10(weight))) + 0.5) / 10 ^ (8 - floor(log10(weight))) DESC, there.id LIMIT 20
  WITH sum(weight) AS total, collect({node: there, weight: weight, at: since, trail: parent.trail + there}) AS kept
  RETURN [each IN kept | each{.*, weight: each.weight / total}] AS tags1
}

// words: the last 200 POST_HAS_WORD edges from each Tweet; keep 50.
CALL (at, me, weights, origin) {
  UNWIND CASE WHEN weights.words > 0 THEN origin END AS entry
  WITH entry, entry.node AS here
  WITH *, entry.weight AS weight
  CALL (here, me, at) {
    MATCH (here)-[e:POST_HAS_WORD]->(there) WHERE e.at < at AND there <> me
    RETURN there, e.at AS since ORDER BY e.at DESC, there.id DESC LIMIT 200
  }
  WITH there, sum(weight) AS weight,
    max(since) AS since, collect(entry)[0] AS parent
  ORDER BY floor(weight * 10 ^ (8 - floor(log10(weight))) + 0.5) / 10 ^ (8 - floor(log10(weight))) DESC, there.id LIMIT 50
  WITH sum(weight) AS total, collect({node: there, weight: weight, at: since, trail: parent.trail + there}) AS kept
  RETURN [each IN kept | each{.*, weight: each.weight / total}] AS words1
}

// The last steps. Walks that end alike take theirs together, and an edge's decay is their curves' mix of half-lives.
CALL (*) {
  CALL (*) {
    // the last 200 POST_FIRST_SHARED edges from each User.
    UNWIND [['sharers', sharers1]] AS pair
    WITH pair[0] AS walk, pair[1] AS frontier WHERE weights[walk] > 0
    WITH walk, frontier, [i IN range(0, 0) | weights[walk] * curves[walk][i] * halfLives[i] ^ 1.5] AS curve
    UNWIND frontier AS entry
    WITH entry.node AS here, collect({walk: walk, curve: curve, entry: entry}) AS visits,
      sum(entry.weight * curve[0]) AS c0
    WITH *, (COUNT { (here)-[:POST_FIRST_SHARED]->() }
      - COUNT { MATCH ()-[e:POST_FIRST_SHARED]->() USING INDEX e:POST_FIRST_SHARED(source, at) WHERE e.source = here.number AND e.at >= at }) ^ -0.5 AS damping,
      halfLives[0] AS h0
    CALL (here, at) {
      MATCH ()-[e:POST_FIRST_SHARED]->(item) USING INDEX e:POST_FIRST_SHARED(source, at) WHERE e.source = here.number AND e.at < at
      RETURN item, e.at AS since ORDER BY e.source DESC, e.at DESC, item.id DESC LIMIT 200
    }
    RETURN item, [visits, damping, since, true] AS arrival,
      damping * (c0 * (h0 + (at - since)) ^ -1.5) AS mass
    UNION ALL
    // the last 200 POST_SHARED_WITH_TAG edges into each Hashtag.
    UNWIND [['tags', tags1]] AS pair
    WITH pair[0] AS walk, pair[1] AS frontier WHERE weights[walk] > 0
    WITH walk, frontier, [i IN range(0, 0) | weights[walk] * curves[walk][i] * halfLives[i] ^ 1.5] AS curve
    UNWIND frontier AS entry
    WITH entry.node AS here, collect({walk: walk, curve: curve, entry: entry}) AS visits,
      sum(entry.weight * curve[0]) AS c0
    WITH *, (COUNT { (here)<-[:POST_SHARED_WITH_TAG]-() }
      - COUNT { MATCH ()<-[e:POST_SHARED_WITH_TAG]-() USING INDEX e:POST_SHARED_WITH_TAG(target, at) WHERE e.target = here.number AND e.at >= at }) ^ -0.5 AS damping,
      halfLives[0] AS h0
    CALL (here, at) {
      MATCH ()<-[e:POST_SHARED_WITH_TAG]-(item) USING INDEX e:POST_SHARED_WITH_TAG(target, at) WHERE e.target = here.number AND e.at < at
      RETURN item, e.at AS since ORDER BY e.target DESC, e.at DESC, item.id DESC LIMIT 200
    }
    RETURN item, [visits, damping, since, true] AS arrival,
      damping * (c0 * (h0 + (at - since)) ^ -1.5) AS mass
    UNION ALL
    // the last 200 POST_HAS_WORD edges into each Word.
    UNWIND [['words', words1]] AS pair
    WITH pair[0] AS walk, pair[1] AS frontier WHERE weights[walk] > 0
    WITH walk, frontier, [i IN range(0, 0) | weights[walk] * curves[walk][i] * halfLives[i] ^ 1.5] AS curve
    UNWIND frontier AS entry
    WITH entry.node AS here, collect({walk: walk, curve: curve, entry: entry}) AS visits,
      sum(entry.weight * curve[0]) AS c0
    WITH *, (COUNT { (here)<-[:POST_HAS_WORD]-() }
      - COUNT { MATCH ()<-[e:POST_HAS_WORD]-() USING INDEX e:POST_HAS_WORD(target, at) WHERE e.target = here.number AND e.at >= at }) ^ -0.5 AS damping,
      halfLives[0] AS h0
    CALL (here, at) {
      MATCH ()<-[e:POST_HAS_WORD]-(item) USING INDEX e:POST_HAS_WORD(target, at) WHERE e.target = here.number AND e.at < at
      RETURN item, e.at AS since ORDER BY e.target DESC, e.at DESC, item.id DESC LIMIT 200
    }
    RETURN item, [visits, damping, since, true] AS arrival,
      damping * (c0 * (h0 + (at - since)) ^ -1.5) AS mass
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
