"""What a bare word is likely to be. These lists only settle unquoted words: quoting always says "literally this"."""

import re

from dsh_health.verdict.words import word_set

HAN = "\u3400-\u9fff"


GRAMMAR = word_set("""
    a about above after again against all alone also always an and another any anyone anything anywhere are as at be
    because before being below between both but by can each either else enough ever every everything except few first
    for from here how if in inside instead into is it its itself just last least less many me more most much must my
    myself never no none nor not nothing now of off often on once one ones only onto or other others our out outside
    over own per please same should since so sure some something such than that the their them then there these they
    this those through to today too twice under unless until up us via we what when whenever where whether which while
    who why will with within without yet you your yourself
""")

# Things that text can hold or do without ever naming them.
_CONCEPTS = word_set("""
    ai arabic globals async-await bash boilerplate c c++ camelcase caps chinese code color colour content cpp css data
    dead emoji english force french german golang hardcode html info italic japanese jargon java javascript json
    kebab-case korean latin logic lowercase magic markdown master main money network internet non-ascii pascalcase perl
    php plaintext prod production prose python regex ruby rust russian semicolon shell slang snake_case spanish sql
    state stuff swift tab text typescript unicode uppercase whitespace xml yaml
    api callback cli crud db ddl dom dto gui http i/o io jsx llm oop orm phi pii rest rpc ui url ux
""")
_NAMES_LIKE_CONCEPTS = word_set("""
    attrs aws axios cors express fs https jenkins keras koa kubernetes less nodemon os pandas postgres rails redis
    requests sass spring string sys transformers logging threading multiprocessing typing ping dayjs emotion notion
""")

# Kinds of content: "README.md must include examples" does not ask for that word.
PARTS_OF_A_TEXT = word_set("""
    badges changes code comments content credentials description diagrams docs docstrings documentation entries examples
    images information instructions keys links notes passwords screenshots secrets sections tests text tokens types
""")

# A folder may have such a name, but a rule that says only the word means more than that folder.
BROADER_THAN_A_PATH = word_set("""
    binaries changes code comments commits config credentials data files images keys logs main master passwords
    production secrets tokens
""")
PATH_NAMES = word_set("""
    AUTHORS Brewfile CHANGELOG CODEOWNERS CONTRIBUTING COPYING Dockerfile Gemfile Jenkinsfile Justfile LICENCE LICENSE
    Makefile NOTICE Pipfile Procfile README Rakefile VERSION Vagrantfile __pycache__ bower_components build dist
    id_ed25519 id_rsa node_modules target vendor venv
""")
_DOTFILES = word_set(".aws .cache .dsh .env .git .github .idea .next .ssh .tox .venv .vscode")
_FILE_ENDINGS = word_set("""
    7z a apk bak bash bat bazel bin bz2 c cc cer cfg cjs ckpt class cmake cmd conf config cpp crt cs csproj css csv cts
    dart dat db der dll doc docx dump dylib env ex example exe exs gif go gpg gradle graphql gz h hcl hpp hs htm html
    ico in ini ipynb iso jar java jks jpeg jpg js json json5 jsonc jsonl jsx kdbx key keystore kt kts less local lock
    lockb log lua md mdx mjs mk mod mp3 mp4 mts nix npy o onnx orig out ovpn p12 p8 parquet patch pdf pem pfx php pid
    pkl pl plist png ppk prisma properties proto ps1 pt pth pub pxd py pyc pyi pyx r rb rs rst safetensors sass scala
    scss sh sln snap so sql sqlite sqlite3 sum svelte svg swift swp tar tex tf tfstate tfvars tgz tmp toml ts tsv tsx
    txt vue war wasm webp whl xls xlsx xml xz yaml yml zig zip zsh zst
""")

USUAL_FOLDERS = word_set("app assets config docs examples generated lib migrations public scripts src test tests")
LANGUAGE_ENDINGS = {
    "c": "c h",
    "c#": "cs",
    "c++": "cc cpp hpp",
    "dart": "dart",
    "go": "go",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "kotlin": "kt",
    "markdown": "md",
    "php": "php",
    "python": "py",
    "ruby": "rb",
    "rust": "rs",
    "shell": "sh",
    "sql": "sql",
    "swift": "swift",
    "typescript": "ts tsx",
}

PROGRAMS = word_set("""
    ack ag alembic ansible apt apt-get autopep8 awk aws az bash bazel biome black brew buf bun bundle bunx cargo cat cd
    chmod chown clang cmake composer conda cp ctest curl dart dd deno docker docker-compose dotnet dropdb egrep emacs
    eslint fd find flake8 flutter g++ gcc gcloud gem gh git go gofmt golangci-lint gradle grep hatch head helm isort
    jest just kill killall kubectl less ls make mamba mix mkfs mocha mv mvn mypy mysql nano ninja node nohup nox npm npx
    perl php pip pip3 pipenv pipx pixi pkill playwright pnpm podman poetry pre-commit prettier prisma psql pylint
    pyright pytest python python2 python3 rails rake reboot rg rm rspec rsync rubocop ruff rustc scp sed sh shellcheck
    shutdown ssh su sudo swift systemctl tail tee terraform tox ts-node tsc tsx twine uv uvx vi vim virtualenv vitest
    wget xcodebuild yapf yarn yum
""")
ALSO_IN_CODE = word_set("find head jest less mocha playwright prisma pytest tail vitest")
LIBRARIES = word_set("""
    anyhow axios bluebird date-fns dayjs enzyme httpx jquery lodash luxon moment node-fetch numpy pandas pickle ramda
    redux request requests styled-components underscore unittest urllib
""")
USUALLY_BANNED = word_set("""
    alert any assert breakpoint byebug dbg debugger enum eval exec exit goto lambda localhost noqa nolint panic pdb
    print printf println puts sleep todo unsafe unwrap var
""")
TOOLS = word_set("run_code subagent todo_write web_fetch web_search")
SUBCOMMANDS = word_set("""
    add all apply audit bench branch build check checkout cherry-pick ci clean clippy clone commit compose config
    coverage create delete deploy destroy dev down drop exec fetch fix fmt format generate init install lint login main
    master merge migrate mod origin package plan pop prune publish pull push rebase release remove reset restart restore
    revert rm rmi run start stash status stop sync system tag test tidy typecheck uninstall up update upgrade upload
    verify vet volume
""")


def is_concept(word: str) -> bool:
    """Whether a bare word describes something, as "semicolons" and "recursion" do, rather than spells it."""
    lower = word.lower()
    if lower in _CONCEPTS or lower in GRAMMAR or re.search(f"[{HAN}]", word):
        return True
    is_plain = re.fullmatch(r"[A-Za-z][a-z-]*|[A-Z]{2,}s", word) and lower not in _NAMES_LIKE_CONCEPTS
    return bool(is_plain and re.search(r"(?:(?<![sujo])s|..ing|[ts]ion|ity|ism|[ae]nce|ness|[^p]ly|..[^e]ed)$", lower))


def is_extension(word: str) -> bool:
    """Whether a word that starts with a dot means every file that ends so, as `.pem` does and `.npmrc` does not."""
    is_shaped_so = re.fullmatch(r"(?:\.[a-z0-9]{1,7}){1,2}", word)
    return bool(is_shaped_so) and not word.endswith("rc") and f".{word.split('.')[1]}" not in _DOTFILES


def may_be_code(word: str) -> bool:
    """Whether a dotted word is as likely a name in code, such as `time.sleep`, `.only` or `Vue.js`, as a file's."""
    if re.fullmatch(r"\.(?:only|skip|then|unwrap)|logger\.log|(?i:d3|next|node|nuxt|react|three|vue)\.js", word):
        return True
    found = re.fullmatch(r"([A-Za-z_]\w*)(?:\.\w+)*\.(\w+)", word)
    return bool(found and found[1] not in PATH_NAMES and found[2].lower() not in _FILE_ENDINGS)


def is_shaped_like_a_path(word: str) -> bool:
    is_code = re.search(r"[()=;<>|&$]|^(?:console|os|sys|process|window|document|System|Math|pdb|fmt)\.[^/]*$", word)
    if is_code and not re.search(r"\.(?:py|[jt]sx?|md|txt|json)$", word):
        return False
    return word in PATH_NAMES or bool(re.search(r"[/*]|^\.\w|\w\.(?:[A-Za-z]|\d[a-z])[A-Za-z0-9]*$", word))


def is_source(pattern: str) -> bool:
    """Whether a path or a pattern names files of a programming language."""
    ending = pattern.rpartition(".")[2]
    return ending != "md" and any(ending in endings.split() for endings in LANGUAGE_ENDINGS.values())
