import pytest

from base.remotes import clean_remote

SPELLINGS = {
    "github.com/acme/shop": [
        "git@github.com:acme/shop.git",
        "github.com:acme/shop",
        "git@github.com:/acme/shop.git/",
        "https://github.com/acme/shop",
        " HTTPS://WWW.GitHub.com/Acme/Shop.GIT// ",
        "https://github.com:8443/acme/shop.git",
        "ssh://git@github.com:22/acme/shop.git",
        "ssh://git@ssh.github.com:443/acme/shop.git",
        "ssh://git@github.com:acme/shop.git",
        "git+ssh://git@github.com/~/acme/shop",
        "git://github.com/acme/shop/.git",
        "https://hunter2@github.com/acme/shop",
        "https://me:hunter2@github.com/acme/shop",
        "https://me@example.com:hun/ter2#?@x@github.com/acme/shop",
        "https://github.com/acme/shop?token=hunter2#main",
        "hg::https://me:hunter2@github.com/acme/shop",
        "me:hunter2@github.com:acme/shop",
    ],
    "gitlab.com/acme/web/shop": ["git@gitlab.com:acme/web/shop.git", "https://gitlab.com/acme/web/shop/"],
    "dev.azure.com/acme/web site/shop": [
        "https://acme@dev.azure.com/acme/Web%20Site/_git/shop",
        "git@ssh.dev.azure.com:v3/acme/Web%20Site/shop",
        "https://acme.visualstudio.com/DefaultCollection/Web%20Site/_git/shop",
        "acme@vs-ssh.visualstudio.com:v3/acme/Web%20Site/shop",
    ],
    "dev.azure.com/acme/shop/shop": ["https://dev.azure.com/acme/_git/shop"],
    "example.com/web/shop": ["https://example.com/scm/web/shop.git", "ssh://git@example.com:7999/web/shop"],
    "example.com/2024/shop": ["git@example.com:2024/shop.git"],
    "example.com/café": ["https://example.com/Caf%C3%A9.git", "example.com:CAFÉ"],
    "[::1]/shop": ["ssh://git@[::1]:2222/shop.git", "git@[::1]:shop"],
    "/srv/git/Shop": ["/srv/git/Shop.git/", "file:///srv/git/Shop", "file://localhost/srv//git/Shop/.git"],
    "/c/git/shop": ["C:\\git\\shop.git", "file:///C:/git/shop"],
    "": ["", " ", "https://", "https://me:hunter2@example.com/", "/", "ext::sshpass -p hunter2 ssh a/b"],
}


@pytest.mark.parametrize(
    ("address", "cleaned"), [(address, cleaned) for cleaned, all_ in SPELLINGS.items() for address in all_]
)
def test_every_spelling_of_a_remote_is_reduced_to_one_without_its_login(address, cleaned):
    assert clean_remote(address) == cleaned
    assert clean_remote(cleaned) == cleaned
