// Recommends by item similarity over users and hashtags (Yazdanfar, 2013). For links. Generated: see cypher/README.md.
// :param {user: 'ana', time: '2024-03-10T12:00:00Z', top: 10, explain: false, filters: {}, measure: 'cosine', combine: 'wms', aggregate: 'mean', user_weight: 0.9, hashtag_weight: 0.1, top_n: 10, neighbours: 'history', empty_match: false, active_user: 0, active_url: 0, window: null}
WITH $user AS name, datetime($time).epochSeconds * 1000000 + datetime($time).microsecond AS at,
  toInteger($top) AS top, $explain AS explaining, $filters AS filters,
  $measure AS measure, $combine AS combine, $aggregate AS aggregate, $empty_match AS emptyMatch,
  toFloat($user_weight) / ($user_weight + $hashtag_weight) AS userWeight,
  toFloat($hashtag_weight) / ($user_weight + $hashtag_weight) AS tagWeight,
  toInteger($top_n) AS topN, $neighbours = 'global' AS amongAll, $active_user AS activeUser, $active_url AS activeUrl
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
WITH *, COLLECT { MATCH ()-[e:LINK_FIRST_SHARED]->(item) USING INDEX e:LINK_FIRST_SHARED(source, at) WHERE e.source = me.number AND e.at < at RETURN item } AS seen

// The active filter's users: the asker, and those with more than `active_user` sharing posts. Null if it is off.
WITH *, CASE WHEN activeUser + activeUrl > 0 THEN COLLECT {
  MATCH (user:User)-[e:SHARED]->(:URL) WHERE since <= e.at < at
  WITH user, count(DISTINCT coalesce(e.via, e)) AS posts WHERE posts > activeUser OR user = me
  RETURN user.id } END AS active

// The anchors that candidates are compared with: the user's items or, for `global` neighbours, all items.
CALL (*) {
  UNWIND CASE WHEN amongAll THEN COLLECT { MATCH (item:URL) RETURN item } ELSE seen END AS item
  WITH DISTINCT item
  CALL (item, since, at, active) {
    MATCH (item)<-[e:SHARED]-(user) WHERE since <= e.at < at AND (active IS NULL OR user.id IN active)
    RETURN collect(DISTINCT user) AS users
  }
  WITH * WHERE size(users) > activeUrl
  CALL (item, since, at, active) {
    MATCH (item)-[e:LINK_SHARED_WITH_TAG]->(tag) WHERE since <= e.at < at AND (active IS NULL OR e.via IN active)
    WITH tag, count(DISTINCT e.via) AS n
    RETURN collect([tag, n]) AS tags, sum(n * n) AS squares
  }
  WITH {item: item, mine: me IN users, users: users, tags: tags, userCount: size(users), tagCount: size(tags), squares: squares} AS anchor
  WHERE amongAll OR anchor.mine
  RETURN collect(anchor) AS anchors, count(CASE WHEN anchor.mine THEN 1 END) AS mineCount
}

CALL (*) {
  // From the anchors to their users and hashtags, and on to the other items of each of those, once.
  CALL (*) {
    UNWIND CASE WHEN userWeight > 0 OR combine = 'maxs' THEN range(0, size(anchors) - 1) END AS place
    UNWIND anchors[place].users AS user
    WITH user, collect([place, 1]) AS cells, max(anchors[place].mine) AS mine WHERE user <> me
    CALL (user, since, at) {
      MATCH (user)-[e:SHARED]->(item:URL) WHERE since <= e.at < at RETURN DISTINCT item
    }
    RETURN item, mine, {cells: cells, user: user} AS overlap
    UNION ALL
    UNWIND CASE WHEN tagWeight > 0 OR combine = 'maxs' THEN range(0, size(anchors) - 1) END AS place
    UNWIND anchors[place].tags AS cell
    WITH cell[0] AS tag, collect([place, cell[1]]) AS cells, max(anchors[place].mine) AS mine
    CALL (tag, since, at, active) {
      MATCH ()<-[e:LINK_SHARED_WITH_TAG]-(item) USING INDEX e:LINK_SHARED_WITH_TAG(target, at) WHERE e.target = tag.number AND since <= e.at < at AND (active IS NULL OR e.via IN active)
      RETURN item, count(DISTINCT e.via) AS n
    }
    RETURN item, mine, {cells: cells, tag: tag, n: n} AS overlap
    UNION ALL
    // By Euclidean distance, items with nothing in common are alike too.
    WITH [place IN range(0, size(anchors) - 1) | [place, 0]] AS cells WHERE measure = 'euclidean' AND mineCount > 0
    UNWIND COLLECT { MATCH (item:URL) RETURN item } AS item
    RETURN item, true AS mine, {cells: cells} AS overlap
  }
  WITH item, collect(overlap) AS overlaps, max(mine) AS related
  WHERE related AND NOT item IN seen AND CASE WHEN filters = {} THEN true ELSE
    NOT item.id IN coalesce(filters.exclude, []) AND (keys(filters) = ['exclude'] OR coalesce(
      (filters.candidates IS NULL OR item.id IN filters.candidates)
      AND (filters.hashtags IS NULL OR EXISTS { MATCH (item)-[e:LINK_SHARED_WITH_TAG]->(x) WHERE e.at < at AND x.id IN filters.hashtags })
      AND (filters.hosts IS NULL OR EXISTS { MATCH (item)-[e:HOSTED_BY]->(x) WHERE e.at < at AND x.id IN filters.hosts })
      AND (filters.authors IS NULL OR EXISTS { MATCH ()<-[e:LINK_FIRST_SHARED]-(x) USING INDEX e:LINK_FIRST_SHARED(target, at) WHERE e.target = item.number AND e.at < at AND x.id IN filters.authors })
      AND COLLECT { MATCH ()<-[e:LINK_FIRST_SHARED]-() USING INDEX e:LINK_FIRST_SHARED(target, at) WHERE e.target = item.number AND e.at < at RETURN e.at ORDER BY e.target, e.at LIMIT 1 }[0]
        >= at - coalesce(toInteger(round(filters.max_age * 1e6)), 1e18), false)) END
  CALL (item, since, at, active) {
    MATCH (item)<-[e:SHARED]-(user) WHERE since <= e.at < at AND (active IS NULL OR user.id IN active)
    RETURN collect(DISTINCT user) AS users
  }
  WITH * WHERE size(users) > activeUrl
  CALL (item, since, at, active) {
    MATCH (item)-[e:LINK_SHARED_WITH_TAG]->(tag) WHERE since <= e.at < at AND (active IS NULL OR e.via IN active)
    WITH tag, count(DISTINCT e.via) AS n
    RETURN collect([tag, n]) AS tags, sum(n * n) AS squares
  }
  WITH item, overlaps, size(users) AS userCount, size(tags) AS tagCount, squares

  // Each candidate's similarity to each anchor, and the `top_n` nearest.
  CALL (*) {
    UNWIND overlaps AS overlap
    WITH overlap.cells AS cells, overlap.user AS user, overlap.tag AS tag, overlap.n AS n
    UNWIND cells AS cell
    WITH cell[0] AS place, count(user) AS commonUsers, count(tag) AS commonTags, sum(n * cell[1]) AS product,
      min([user.id, user])[1] AS user, min([tag.id, tag])[1] AS tag
    WITH *, anchors[place] AS anchor
    WITH anchor, user, tag,
      CASE
        WHEN measure = 'euclidean' THEN CASE WHEN userCount * anchor.userCount > 0 OR emptyMatch
          THEN 1 / (1 + sqrt(userCount + anchor.userCount - 2 * commonUsers)) ELSE 0.0 END
        WHEN commonUsers = 0 THEN 0.0
        WHEN measure = 'cosine' THEN commonUsers / sqrt(toFloat(userCount) * anchor.userCount)
        WHEN measure = 'jaccard' THEN toFloat(commonUsers) / (userCount + anchor.userCount - commonUsers)
        WHEN measure = 'dice' THEN 2.0 * commonUsers / (userCount + anchor.userCount)
      END AS byUsers,
      CASE
        WHEN measure = 'euclidean' THEN CASE WHEN tagCount * anchor.tagCount > 0 OR emptyMatch
          THEN 1 / (1 + sqrt(squares + anchor.squares - 2 * product)) ELSE 0.0 END
        WHEN commonTags = 0 THEN 0.0
        WHEN measure = 'cosine' THEN product / sqrt(toFloat(squares) * anchor.squares)
        WHEN measure = 'jaccard' THEN toFloat(commonTags) / (tagCount + anchor.tagCount - commonTags)
        WHEN measure = 'dice' THEN 2.0 * commonTags / (tagCount + anchor.tagCount)
      END AS byTags
    WITH anchor, user, tag,
      CASE WHEN combine = 'wms' THEN userWeight * byUsers WHEN byUsers >= byTags THEN byUsers ELSE 0.0 END AS byUsers,
      CASE WHEN combine = 'wms' THEN tagWeight * byTags WHEN byUsers >= byTags THEN 0.0 ELSE byTags END AS byTags
    WITH *, byUsers + byTags AS similarity WHERE similarity > 0 AND anchor.item <> item
    WITH * ORDER BY floor(similarity * 10 ^ (8 - floor(log10(similarity))) + 0.5) / 10 ^ (8 - floor(log10(similarity))) DESC, anchor.item.id
    WITH collect({anchor: anchor, user: user, tag: tag, byUsers: byUsers, byTags: byTags}) AS ordered
    RETURN [each IN ordered[..topN] WHERE each.anchor.mine][..CASE aggregate WHEN 'max' THEN 1 ELSE topN END] AS nearest
  }
  WITH item, nearest, CASE WHEN amongAll OR aggregate = 'max' THEN size(nearest) WHEN topN < mineCount THEN topN ELSE mineCount END AS n
  WHERE nearest <> []
  WITH item, reduce(total = 0.0, each IN nearest | total + each.byUsers + each.byTags) / n AS score,
    [each IN nearest WHERE explaining AND each.byUsers > 0 | {walk: 'users', mass: each.byUsers / n, nodes: [each.anchor.item, each.user], at: at}]
    + [each IN nearest WHERE explaining AND each.byTags > 0 | {walk: 'hashtags', mass: each.byTags / n, nodes: [each.anchor.item, each.tag], at: at}] AS paths
  WITH item, floor(score * 10 ^ (8 - floor(log10(score))) + 0.5) / 10 ^ (8 - floor(log10(score))) AS score, paths ORDER BY score DESC, item.id
  WITH collect({item: item, score: score, paths: paths}) AS ranked
  RETURN ranked[..top] AS picks
}
UNWIND picks AS pick
RETURN pick.item.url AS item, pick.score AS score, true AS personal,
  [path IN pick.paths WHERE explaining | path{.walk, .mass, .at,
    nodes: [node IN path.nodes WHERE node IS NOT NULL | [[l IN labels(node) WHERE l IN ['User', 'Handle', 'Session', 'Tweet', 'URL', 'Item', 'Hashtag', 'Word', 'Source']][0], node.id]]}] AS paths
