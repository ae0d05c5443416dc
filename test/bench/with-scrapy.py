"""python with-scrapy.py SEEDS. It keeps only titles, and its queue is in memory."""
import pathlib
import sys

from scrapy import Spider
from scrapy.crawler import CrawlerProcess


class Everything(Spider):
    name = "everything"
    start_urls = pathlib.Path(sys.argv[1]).read_text().splitlines()
    custom_settings = dict(
        CONCURRENT_REQUESTS=64,
        CONCURRENT_REQUESTS_PER_DOMAIN=8,
        ROBOTSTXT_OBEY=True,
        # Its cookie jar would download the public suffix list.
        COOKIES_ENABLED=False,
        TELNETCONSOLE_ENABLED=False,
    )

    def parse(self, response):
        yield {"title": response.xpath("//title/text()").get()}
        yield from response.follow_all(xpath="//a/@href")


runner = CrawlerProcess({"LOG_LEVEL": "ERROR"})
runner.crawl(Everything)
runner.start()
