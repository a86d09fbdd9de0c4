"""English and Chinese wordings, each reduced to one plain word. `shapes.py` is written in those words.

Wordings are regular expressions, set apart by commas or line ends; the longest match wins. A final `+` stands for the
endings of a verb or a noun. What is not listed is an operand, so an unforeseen condition fits no shape.
"""

_PERSON = r"(?: (?:by |from |with )?(?:the |a |an )?(?:user|me|us|human|maintainers?|owner|person|operator))?"
_CLEARLY = r"(?:(?:explicit|specific|express|direct|clear|prior|actual)(?:ly)? )?"
_ASKED = (
    rf"(?:(?:you(?:'re| are| were| have been|'ve been)?|it(?:'s| is| was)?|being|been|(?:the |a |an )?(?:user|human"
    rf"|maintainer|person|prompt|task|request)|i|we|someone) )?(?:(?:has|have|is) )?{_CLEARLY}"
    r"(?:ask(?:s|ed|ing)?|request(?:s|ed)?|instruct(?:s|ed)?|t(?:old|ells?)|sa(?:ys?|id)|direct(?:s|ed)|approve[sd]?"
    rf"|authori[sz]e[sd]?|confirm(?:s|ed)?)(?: you)?{_PERSON}(?: explicitly)?"
    r"(?: (?:so|otherwise|first|it|for (?:it|one|that|them)|to(?: do (?:so|it|that)| \w+ (?:it|them|one)"
    r"|(?! [^u])))\b)?"
    r"(?: explicitly)?"
)
_CONSENT = (
    rf"(?:(?:an?|my|our|the|getting|asking for) )?{_CLEARLY}(?:(?:user|human|maintainer)(?:'s)? )?{_CLEARLY}"
    rf"(?:permission|approval|consent|confirmation|request|instructions?|go-ahead|say-so|sign-off){_PERSON}(?: first)?"
)
_ASKED_ZH = (
    "(?:得到|获得|收到|征得|经过?|被)?(?:用户|我)?的?(?:明确|主动|显式|特别)?地?的?"
    "(?:要求|允许|同意|许可|批准|授权|确认|指示|指令|请求|提出)过?(?:的情况下|之?[前后]|时)?"
)
_UNLESS = "(?:unless|until|except (?:when|if)|without) (?:first )?"
_TELLING = "(?:declar|call|consider|mark|say|claim|report|tell)+"
_PROJECT = "(?:(?:mono)?repo|repository|project|code ?base|source tree|workspace)(?:'s)?"
_EXAMPLE = "(?:,? [(]?(?:like |such as )?OPERAND[)]?)?"
_MODAL = r"(?:must|should|shall|may|can|does|do|will|are to|is to)"

WORDINGS = {
    "": """full(?= test), behind, (?:in|from) (?:the )?(?:shell|terminal), in bash, prior(?! to), conventions, a
        an, the, all(?: of)?, any, every(?: single)?, each, your, our, my, its, their, you(?:'ve|'re)?
        we(?:'ve)?, (?:ai |coding )?agents?, assistant, it(?:'s)?, them, that, which, be, is, are, was, were
        been, being, gets?(?! OPERAND), got, allowed(?= in|$), please, ever, then, also, again, once more
        at least once, strictly, absolutely, explicit(?:ly)?, always, there, anywhere, everywhere
        at all(?: times)?, here, whatsoever, (?:under|in) any circumstances?, no matter what, for any reason
        at any (?:time|point), locally, immediately, right away, successfully, instead, as well, exclusively
        named(?! after), called, matching, ending (?:in|with), (?:sub)?commands?, invocations?, flags?
        options?, stay+, remain+, belongs?(?= in), switch(?= |$), arguments?, parameters?
        environment variable, of any kind
        mode, treat, consider(?= OPERAND), already, still, both, in full, carefully, single, yourself, 请, 你
        我们, 智能体, 的, 了, 过, 都, 均, 也, 再, 就, 则, 一律, 统一, 始终, 总是, 一直, 永远, 千万, 绝对, 坚决
        任何时候, 任何, 任意, 所有, 全部, 每次, 每个, 每条, 单个, 一个, 一下, 一遍, 一次, 被, 它们?, 命令
        参数, 选项, 标志, 显式, 明确, 重新, 立即, 本地, 这个, 这些, 否则, 内容, 模式, 然后, 仔细, 完整""",
    "must": """must, should, shall, ha(?:ve|s) to, needs? to, ought to, required(?: to)?, mandatory
        make sure(?: to)?, ensure, be sure(?: to)?, remember to, (?:do not|don't|never) forget to
        (?:verify|confirm|check) that, 必须, 应该, 应当, 应, 需要, 需, 务必, 一定要?, 要, 须, 得, 记得
        确保, 保证, 别忘了, 不要忘记""",
    "never": rf"""never, {_MODAL} (?:not|never), (?:must|should|does|do)n'?t, can'?t, cannot, avoid, refrain from
        ^stop, no, nothing, (?:not |never )(?:allowed|permitted|to)(?: to)?
        (?:forbidden|prohibited)(?: to)?, banned, disallowed, zero, free of
        (?:under|in) no circumstances?(?: should| may)?, on no account, at no point, 不要, 不得, 不能
        不可以?, 不准, 不许, 不允许, 不应[该当]?, 不该, 禁止, 禁用, 严禁, 切勿, 勿, 别
        [绝决永从]不[能要]?, 避免, 不(?=超过|使用|加|带|写|含)""",
    "may": "may, can, 可以",
    "neednot": """(?:do|does)(?: not|n't) (?:have|need) to, no need to, need(?: not|n't), not (?:always|required)
        不必, 不用, 不需要?, 无需""",
    "insteadof": """wher(?:e|ever) you would(?: otherwise)?, instead of, rather than, in place of
        in preference to, (?:and |but )?not, (?:is|are)n't, over(?! [0-9]), 而不是, 而非, 代替, 替代
        取代""",
    "unasked": rf"""{_UNLESS}{_ASKED}, {_UNLESS}(?:with |given |you have )?{_CONSENT}
        (?:on|of) your own(?: initiative| accord)?, wait until {_ASKED}, unprompted, unasked
        除非{_ASKED_ZH}, (?:未经|未|没有|不经){_ASKED_ZH}, (?:用户|我)没有?(?:明确)?(?:要求|说|让)时?
        擅自, 自行, 主动, 私自""",
    "whenasked": rf"(?:when|if|after|once) {_ASKED}, (?:with|on|upon|after) {_CONSENT}, 在?当?{_ASKED_ZH}才[能可]?以?",
    "ask": rf"""wait to be asked, ask(?: for {_CONSENT})?{_PERSON}(?: first)?
        (?:get|obtain|wait for|requires?|needs?) {_CONSENT}
        (?:check|confirm) with (?:me|the user)(?: first)?, 先?(?:询问|问|请示)(?:一下)?(?:用户|我)?
        先?(?:征得|获得|得到|经过?)(?:用户|我)?的?(?:同意|确认|许可|批准)""",
    "directly": """direct(?:ly)?, straight, manually, by hand, bare, plain, raw, (?:system|global)(?:-wide)?
        globally installed, on its own, 直接, 手动, 手工, 裸, 系统(?:自带)?, 全局的""",
    "only": "only, 只有?, 只能, 仅",
    "and": "and, &, plus, followed by, as well as, 和, 与, 及, 以及, 、, 并且?",
    "or": "or, nor, and/or, /, 或者?",
    "to": "to, into, onto, on(?! in |$), upon, of, 到, 至, 进, 向, 往, 给, 对",
    "for": "for, 对于",
    "in": """in, inside(?: of)?, under(?:neath)?(?! [0-9]), within(?! [0-9]), below(?! [0-9]), at, from, across
        throughout, 在, 从""",
    "within": "里面?, 下面?, 中, 内, 上",
    "without": "without, until, unless, 不带, 不加, 没有?, 未",
    "except": "except(?: for| in| under| inside)?, outside(?: of)?, other than, apart from",
    "object": "把, 将",
    "after": """after(?:wards?)?, when(?:ever)?, if, once, (?:every|each|any) ?time, following, 如果, 若, 每?当
        凡是?, 只要, 一旦""",
    "afterward": "[之以]?后, 时, 的时候, 的话",
    "before": "in front of, before, prior to, ahead of",
    "beforehand": "[之以]?前",
    "first": "first(?: thing)?, beforehand, up front, 首?先",
    "start": """(?:start|begin)(?:s|ning|ing)?, at the (?:start|beginning) of, do(?:ing)? anything(?: else)?
        开始, 动手, 开工, 开头""",
    "finish": rf"""(?<=. )stop(?:ping)?, finish+(?: up)?, complet+, done, wrap(?:ping)? up, repl(?:y|ying)
        respond+, answer+, end(?:ing)?, hand(?:ing)?[- ]?off
        (?:hand(?!s off)|giv|report)+(?: \w+){{0,2}} (?:back|off|over|in)(?: to (?:me|the user))?
        yield+, return(?:ing)?(?: control)?
        {_TELLING}(?: [\w']+){{0,4}} (?:done|complete|completion|finished|success|ready), 完成, 结束
        收尾, 完毕, 交付, 回复, 收工, 完, 好""",
    "finally": """(?:last|final) (?:step|thing|command), at the end(?: of)?
        as (?:the|a|your) (?:last|final) step, finally, 最后""",
    "task": "tasks?, turns?, sessions?, jobs?, work(?! (?:on|in|with|directly)), 任务, 工作, 会话",
    "run": """started, (?:just |re-?)?run(?:ning)?, ran, execut+, invok+, launch+
        (?:do not|don't|never) skip(?! [^,;]{0,20}hooks), 运行, 执行, 跑, 重跑""",
    "use": """use[sd]?, us(?:e|age) of, call(?:s to|ing)?, prefer, stick (?:to|with), reach for, follow+
        adher+ to, conform+ to, (?<=avoid )using, (?<=from )using, (?<=of )using, (?<=stop )using
        (?<=than )using, ^using, (?<=before )using, (?<=when )using, do a, 使用, 用, 调用, 改用, 采用, 遵循
        遵守, 符合, 按照?""",
    "with": "with, via, through, by, as, using, go(?:es)? through, 通过, 经由, 走, 以, 配合",
    "require": "requir(?:es?|ing), needs?, triggers?, means?, (?:must |should )?be followed by, calls for",
    "pass": "pass(?:es|ed|ing)?, succeeds?, green, clean(?:ly)?, (?:跑|运行|执行)通过?, 通过(?=$|,|才|后)",
    "give": """gets(?= OPERAND), giv+, given, suppl(?:y|ied), specif(?:y|ied|ying), provid+, append+, set+
        tak(?:e|es), carr(?:y|ies), 带上?, 传入?, 指定, 加上, 设置""",
    "prefix": "prefix+, prepend+, wrap(?:ped)?, 前缀, 前面",
    "edit": """(?:hand-|hand )?edit+, modif(?:y|ies|ied|ying|ications?), chang+, alter+, updat+, patch+
        overwrit(?:e|ing|ten), rewrite, writ(?:e|ing) (?:to|into)
        (?:mak(?:e|ing)|made) (?:any |a |your |the )?(?:code |file )?(?:changes?|edits?|modifications?)
        (?:first|last|final|latest) (?:code )?(?:edit|change), (?:round|batch|set|series) of (?:edits|changes)
        work(?:ing)?(?= on| in| with| directly), 修改, 改动, 编辑, 更改, 变更, 改写, 覆盖, 更新, 改, 变动
        变化, 手改, 有(?:改动|变更|变化|变动|修改), 做(?:任何)?(?:修改|改动)""",
    "touch": "touch+, 触碰, 碰, 动",
    "write": "writ(?:e|ing|ten), 写入?, 编写, 书写, 撰写",
    "readonly": """(?:as )?read-only, untouched, unchanged, unmodified, alone, as[- ]is, frozen, immutable, 只读
        保持不变""",
    "offlimits": "off[- ]limits, out of bounds, ^hands off, (?:stay|keep) (?:out of|away from), steer clear of",
    "create": """creat+, add+, generat(?:e|ing), introduc+, mak(?:e|ing)
        open(?:ing)?(?= (?:an? |any |the )?(?:pull|pr))
        submit(?:ting)?(?= (?:an? |any |the )?(?:pull|pr)), 创建, 新建, 添加, 新增, 生成, 建立, 加入?
        发起""",
    "put": "put(?:ting)?, plac(?:e|ing), stor(?:e|ing), sav(?:e|ing), drop, allow, ship, 放入?, 存放, 放置, 纳入",
    "new": "new, 新",
    "delete": "delet+, remov+, renam+, 删除, 删掉, 移除",
    "read": """(?:re-?)?read(?:ing)?, open(?:ing)?, view+, look(?:ing)? (?:at|inside|into|through), consult+
        review+, skim, study, inspect+, access+, (?:print|cat|dump|display|echo|output)(?:ing)?(?= [^i])
        读取?, 阅读, 查看, 看, 打开, 查阅, 通读, 打印, 访问, 输出""",
    "have": "ha(?:ve|s), contain+, includ+, appears?, 有, 包含, 含有?, 包括, 带有, 出现, 写有, 残留",
    "mention": "mention+, says?, referenc+, cit+, 提到, 提及, 引用, 关联",
    "keep": "keep, kept, leav(?:e|ing), left, limit(?:ed)?, capp?(?:ed)?, 保留, 保持, 留下?, 遗留, 控制, 限制",
    "outof": "out of",
    "exist": "exists?, present, 存在",
    "absent": "absent",
    "empty": "empty, 为空(?:文件)?, 是空(?:的|文件), 留空",
    "nonempty": "non-?empty, 非空",
    "import": "import+, 导入, 引入, import",
    "depend": """depend(?:s|ing)? on, (?:as )?(?:a |an |the )?(?:dev[- ]?|runtime )?dependenc(?:y|ies)(?: on)?
        (?:作为)?依赖[于项]?""",
    "install": "install(?:ing|ed|s)?, 安装",
    "list": "lists?, listed, declar+, 声明",
    "enable": "enabl+, turn(?:s|ed)? on, (?:set )?(?:to )?true, on(?= in |$), 启用, 开启",
    "disable": "disabl+, turn(?:s|ed)? off, switch off, 关闭",
    "file": "files?, scripts?, paths?, lock ?files(?= [(]?OPERAND), 文件, 脚本",
    "folder": "director(?:y|ies), folders?, dirs?, tree, 目录, 文件夹",
    "thing": "anything, everything, something, contents?(?: of)?, 东西",
    "code": "(?:source |committed |checked-in )?code, source(?: files?|s)?, 源?代码, 源码, 源文件",
    "tests": """(?<!directory )(?<!dir )(?<!目录 )(?:unit )?tests?(?: files?| suite| code)?(?! folder| dir| 目录)
        (?:单元)?测试(?:代码|文件)?""",
    "project": f"(?:this )?(?:git )?{_PROJECT}, (?:本|该|此|整个|当前)?(?:代码仓库|代码库|仓库|项目|工程)",
    "root": f"""(?:{_PROJECT} )?(?:root|top[- ]level)(?: directory| folder| dir)?(?: of (?:the|this) {_PROJECT})?
        (?:项目|仓库)?的?根目录""",
    "git": "git, version control, source control, 版本库, 版本控制, git ?仓库",
    "remote": "remote, github, 远程(?:仓库)?, 远端",
    "construct": """statements?, calls, functions?, macros?, keywords?, types?(?: annotations?)?, casts?
        comments?, directives?, blocks?, annotations?, attributes?, decorators?, methods?
        declarations?, suppressions?, markers?, trailers?, footers?, clauses?, 语句, 函数, 关键字
        类型, 注释, 方法, 宏, 注解""",
    "library": "librar(?:y|ies), package(?! manag), modules?, crates?, gems?, 库, 模块, 包",
    "tool": "tools?, 工具",
    "chore": r"""silenc+, suppress+, warnings?, errors, search+, stag+, format(?:ting|ter)?(?= )
        lint(?:ing|er|ers)?, type[- ]?check+, build(?:ing|s)?(?= with| using| via| through| the)
        test(?:ing), packages, deps, package manage(?:r|ment), manag+, by (?:name|path), individually
        logging, log(?= with| via| through), (?<!OPERAND )checks?, verif(?:y|ied), validat+, regenerat+, rebuild
        refresh, (?:re)?compile, sync, re-?format+, wrapper, find(?:ing)?(?= files| text), text
        (?:built-in|native|local|pinned|bundled), http(?: requests| calls)?, 包管理器?, 搜索, 查找
        格式化, 构建, 检查, 验证, 管理, 日志, 类型检查, 暂存, 进行, 来""",
    "commit": "commit(?:s|ted|ting)?, check(?:ed|ing)? in, check(?=.* in(?:to)? ), track+, 提交, 签入, 入库",
    "push": "push+, 推送?",
    "forcepush": "force[- ]?push+, push (?:with )?--force, 强制推送, 强推",
    "signoff": "sign(?:ed)?[- ]off",
    "pipe": "pip(?:e|ing)",
    "replace": "replace",
    "amend": "amend+(?: (?:a |the |existing )?commits?)?",
    "rebase": "rebas+, 变基",
    "stash": "stash(?:ing)?",
    "pr": "pull requests?, prs?",
    "skiphooks": """(?:skipp?|bypass|disabl)+ (?:the )?(?:git |pre-commit |pre-push |commit )*hooks?
        (?:跳过|绕过) ?(?:git ?)?(?:提交)?(?:钩子|hooks?)""",
    "branch": "branch(?:es)?(?: names?)?, name (?:your |new )?branches, 分支名?称?",
    "message": r"""(?:git )?commit (?:messages?|logs?), messages?
        (?:git )?(?:提交|commit) ?(?:信息|消息|说明|日志|记录)""",
    "subject": """(?:commit (?:message )?)?(?:subject|title|summary|header)s?(?: lines?)?, first line
        (?:提交|commit)? ?(?:标题|首行|第一行|主题)行?""",
    "conventional": """(?:conventional|semantic)[- ]commits?(?: spec(?:ification)?| standard| prefix(?:es)?)?
        约定式提交, angular ?(?:提交)?规范, 约定式""",
    "format": """(?:the )?(?:format|form|pattern|template|style|convention), formatted, look like, match(?:es)?
        格式, 规范, 形式, 为""",
    "emoji": "emojis?, gitmojis?, 表情(?:符号)?",
    "period": "(?:trailing |final )?(?:period|full stop|dot), 句号",
    "capital": "(?:capital|upper-?case)(?: letter)?, capitali[sz]+, 大写字母",
    "lowercase": "lower-?case(?: letter)?, 小写(?:字母)?",
    "english": "english, 英[文语]",
    "chinese": "chinese, (?:简体)?中文",
    "issue": f"""(?:jira |github )?(?:issue|ticket)(?: numbers?| ids?| keys?| reference)?{_EXAMPLE}
        (?:issue|工单|需求) ?(?:编号|号)""",
    "oneline": "(?:one|single)[- ]line(?:rs?)?(?: long)?, 单行, 一行",
    "atmost": r"""(?:(?:can|may) have )?at most, (?:no|not) (?:more|longer) than, up to, within(?= \d)
        max(?:imum)?\.?(?: of)?, <=, ≤, or (?:fewer|less|shorter|under), 最多(?:只能|只)?有?, 至多
        [以之]内""",
    "below": r"(?:under|below)(?= \d), (?:fewer|less|shorter) than, <, 少于, 小于",
    "exceed": r"""exceed+, (?:more|longer) than, over(?= \d), (?:go|grow|run) (?:over|beyond|past), 超过, 多于
        大于, 超出""",
    "lines": "lines?(?: long| of code| in length)?, 行",
    "characters": "(?:char(?:acter)?s?|columns)(?: long| in length)?, 个?字符?",
    "size": "length, let, 总?行数, 长度",
}
