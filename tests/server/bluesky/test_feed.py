"""What Bluesky sees of a running feed."""

from graphrec.server.bluesky.selection import DEPTH, LENGTH
from tests.server.bluesky.feeds import FEED
from tests.server.bluesky.network import HOSTNAME, METHOD, SERVICE, Account, deletion, uri
from tests.server.bluesky.standins import Site

ana, ben, cem, dee = map(Account, ("ana", "ben", "cem", "dee"))


def crowd(size):
    return [Account(f"fan {number}") for number in range(size)]


def test_the_contract(start_feed):
    feed = start_feed()
    assert feed.http.get("/.well-known/did.json").json() == {
        "@context": ["https://www.w3.org/ns/did/v1"],
        "id": SERVICE,
        "service": [{"id": "#bsky_fg", "type": "BskyFeedGenerator", "serviceEndpoint": f"https://{HOSTNAME}"}],
    }
    described = feed.http.get("/xrpc/app.bsky.feed.describeFeedGenerator").json()
    assert described == {"did": SERVICE, "feeds": [{"uri": FEED}]}
    assert feed.ask().json() == {"feed": []}

    feed.hear(*(ana.post() for _ in range(120)))
    assert [len(feed.page(**query)[0]) for query in ({}, {"limit": 1}, {"limit": 100})] == [50, 1, 100]
    refused = [
        (feed.ask(feed=FEED + "-not"), 400, "UnknownFeed"),
        (feed.http.get(f"/xrpc/{METHOD}"), 400, "InvalidRequest"),
        *((feed.ask(limit=limit), 400, "InvalidRequest") for limit in (0, 101, "", "x", "²", "9" * 5000)),
        *((feed.ask(cursor=cursor), 400, "InvalidRequest") for cursor in ("x", "x.1", "\0")),
        (feed.ask(Account("in no directory")), 401, "BadJwtIss"),
    ]
    for answer, status, error in refused:
        assert (answer.status_code, answer.json()["error"], set(answer.json())) == (status, error, {"error", "message"})

    for path in ("/", "/stats", f"/recommend?user={ana.did}", "/metrics"):
        assert feed.http.get(path).status_code == 401
    assert feed.http.post("/posts", json=[]).status_code == 401


def test_a_caller_gets_their_circles_post_and_strangers_the_popular_one(start_feed, directory):
    directory.list(ana, stranger := Account("stranger"))
    feed = start_feed()
    shared, planted, hit, own = cem.post("owls"), cem.post("more owls"), dee.post("football"), ana.post("hello")
    feed.hear(shared, planted, hit, own, ana.like(shared), ben.like(shared), ben.like(planted))
    feed.hear(*(fan.like(hit) for fan in crowd(10)), ben.like(own_from_before := ana.post()))
    assert feed.posts(ana) == [uri(planted), uri(hit)]
    assert feed.posts()[0] == uri(hit)
    assert uri(own_from_before) in feed.posts()
    assert feed.posts(stranger) == feed.posts()


def test_a_callers_did_cannot_point_the_server_at_loopback(start_feed):
    feed = start_feed()
    with Site() as inside:
        for host in ("localhost", "127.0.0.1"):
            assert feed.ask(Account("x", did=f"did:web:{host}%3A{inside.server_port}")).status_code == 401
        assert inside.connections == 0


def test_pages_neither_repeat_nor_skip_and_stay_full(start_feed, directory):
    directory.list(ana, ben)
    feed = start_feed()
    posts = [author.post() for _ in range(20) for author in (ben, cem, dee)]
    feed.hear(ana.post(), *posts)
    whole = feed.posts(ana)
    first, cursor = feed.page(ana, limit=10)
    assert feed.ask(ben, cursor=cursor).status_code == feed.ask(cursor=cursor).status_code == 400

    gone = next(post for post in posts if uri(post) in whole[10:] and post["did"] == ben.did)
    last = next(post for post in posts if uri(post) == whole[-1])
    feed.hear(ben.post(), *(fan.like(last) for fan in crowd(5)), deletion(gone), cem.status("deactivated"))
    later = list(feed.pages(ana, 10, cursor))
    left = [post for post in whole[10:] if post != uri(gone) and cem.did not in post]
    assert (len(whole), first) == (60, whole[:10])
    assert [post for page in later for post in page] == left
    assert {len(page) for page in later[:-1]} == {10}


def test_filters_hold_for_all_that_is_served(start_feed, directory):
    directory.list(ana)
    feed = start_feed("--language", "pt", "--language", "en-GB", "--no-replies")
    good = [ben.post(langs=[tag]) for tag in ("pt", "pt-BR", "PT", "en-GB")]
    bad = [*(ben.post(langs=tags) for tags in (["en"], ["ptx"], [])), ben.post(langs=["pt"], reply_to=good[0])]
    only_liked = ben.post(langs=["pt"])
    feed.hear(*good, *bad, ana.follow(cem), *(cem.like(post) for post in (*bad, only_liked)), cem.repost(only_liked))
    assert set(feed.posts()) == set(feed.posts(ana)) == set(map(uri, good))


def test_a_rare_language_fills_its_pages_also_after_a_restart(start_feed, directory):
    directory.list(ana)
    feed = start_feed("--language", "cy")
    rare = [ben.post(langs=["cy"]) for _ in range(LENGTH + 20)]
    common = [cem.post() for _ in range(DEPTH + 100)]
    feed.hear(*rare, *common, *(dee.like(post) for post in common), ana.like(common[0]))
    for caller in (None, ana):
        assert [len(page) for page in feed.pages(caller)] == [100] * (LENGTH // 100)
        assert len(set(feed.posts(caller)) & set(map(uri, rare))) == LENGTH
    feed.server.kill()
    feed = start_feed("--language", "cy")
    feed.hear()
    assert len(feed.posts()) == LENGTH


def test_only_posts_of_bluesky_are_served(start_feed):
    feed = start_feed()
    post, other_record = ben.post(), ben.follow(ana)
    feed.hear(post, cem.like(other_record))
    plain = {"id": "1", "user": "eve", "time": post["commit"]["record"]["createdAt"], "text": "from elsewhere"}
    feed.server.http.post("/posts", json=[plain]).raise_for_status()
    assert feed.posts() == [uri(post)]
