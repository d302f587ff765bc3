"""A project's words, drawn by Zipf's law: the nth commonest is used 1/n as often as the first."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Generic, TypeVar

Item = TypeVar("Item")

# What a web project talks about and a standard library does not.
_PROJECT_WORDS = """
deploy database api request query migration cache production staging release branch commit merge
endpoint schema token login session queue worker job retry timeout index config docker container
frontend backend payment order customer invoice email webhook dashboard pipeline lint fixture flaky
postgres redis nginx kubernetes terraform react typescript node npm pytest git ci json yaml sql css
auth cookie password permission role admin tenant account checkout cart refund price currency tax
upload download export report search filter pagination button modal page layout component route
latency throughput metric alert logging trace rollback hotfix backup replica shard transaction
deadlock cron scheduler notification subscription billing inventory shipping coupon catalog locale
timezone bundle dependency upgrade vendor gateway proxy certificate bucket cluster secret sandbox
review ticket regression coverage snapshot mock refactor feature flag rollout mobile browser
""".split()
CHINESE = """
的 在 是 不 要 了 和 用 后 时 会 都 先 再 把 从 到 只 数据库 测试 配置 接口 用户 服务 部署 缓存 订单
请求 错误 日志 文件 版本 环境 支付 页面 字段 超时 重试 队列 任务 权限 登录 发布 分支 合并 索引 查询
迁移 脚本 依赖 构建 容器 集群 监控 告警 回滚 备份 事务 并发 线程 内存 性能 延迟 限流 网关 证书 密钥
签名 回调 通知 短信 邮件 模板 库存 价格 退款 发票 优惠券 购物车 物流 地址 时区 编码 字体 图片 上传
下载 导出 报表 搜索 分页 排序 校验 格式 必须 不能 改为 导致 修复 默认 启用 关闭 增加 删除 更新 保留
生成 调用 返回 失败 成功 每天 凌晨 生产 预发 本地 前端 后端 客户端 管理员 商家 门店 会员 积分 对账
结算 审核 灰度 压测 死锁 主库 从库 分片 幂等 补偿 降级 熔断 快照 镜像 域名 端口 协议 兼容 废弃 重构
""".split()
JAPANESE = """
の を に は が で と する した して ない ため 設定 テスト データ サーバー 環境 本番 変更 確認 必要
エラー ログ 注文 決済 画面 処理 更新 削除 追加 検索 認証 権限 通知 在庫 価格 請求書 移行 障害 原因
修正 デプロイ キャッシュ ブランチ リリース タイムアウト バッチ 毎日 禁止 手動 自動 文字化け 締め日
""".split()

_IDENTIFIERS = 3_000
_TOPICS = 60
_WORDS_PER_TOPIC = 80
_FUNCTION_WORDS = 60  # about where `the` and `with` give way to words with a meaning


class Zipf(Generic[Item]):
    def __init__(self, ranked: Sequence[Item]) -> None:
        self.ranked = ranked
        self._weights = list(accumulate(1 / (rank + 2) for rank in range(len(ranked))))

    def draw(self, random: Random, count: int) -> list[Item]:
        return random.choices(self.ranked, cum_weights=self._weights, k=count)

    def one(self, random: Random) -> Item:
        return self.draw(random, 1)[0]


class Vocabulary:
    def __init__(self, seed: int) -> None:
        random = Random(seed)
        _, _, listed = Path(__file__).with_name("words.txt").read_text().partition("\n")
        ranked = [word for word in listed.split() if word not in _PROJECT_WORDS]
        for word in _PROJECT_WORDS:
            ranked.insert(random.randint(_FUNCTION_WORDS, 1_000), word)
        meaningful = [word for word in ranked[_FUNCTION_WORDS:] if len(word) > 3]
        self.rank = {word: rank for rank, word in enumerate(ranked)}
        self.words = Zipf(ranked)
        self.meaningful = Zipf(meaningful)
        self.chinese = Zipf(CHINESE)
        self.japanese = Zipf(JAPANESE)
        self.identifiers = Zipf([_identifier(random, meaningful) for _ in range(_IDENTIFIERS)])
        self.paths = Zipf([_path(random, meaningful) for _ in range(_IDENTIFIERS // 3)])
        self.topics = Zipf(random.sample(_PROJECT_WORDS, _TOPICS))
        self.jargon = {
            topic: Zipf([topic, *random.sample(meaningful, _WORDS_PER_TOPIC)])
            for topic in self.topics.ranked
        }


def _identifier(random: Random, words: list[str]) -> str:
    parts = random.sample(words[:1_500], random.choice((2, 2, 3)))
    snake, pascal = "_".join(parts), "".join(map(str.title, parts))
    return random.choice((snake, snake, snake.upper(), pascal, parts[0] + pascal[len(parts[0]) :]))


def _path(random: Random, words: list[str]) -> str:
    top = random.choice(("src", "src", "web", "tests", "scripts"))
    ending = random.choice(("py", "py", "ts", "tsx", "sql", "yaml", "md"))
    return f"{top}/{random.choice(_PROJECT_WORDS[:40])}/{random.choice(words[:1_500])}.{ending}"
