// Counts words approximately and their lengths exactly, and saves both filters.
//
//     c++ -std=c++17 counting.cpp $(pkg-config --cflags --libs rsqf) -o counting
//     ./counting words.rsqf lengths.rsqf < text.txt
#include <rsqf.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

void check(rsqf_status status) {
    if (status != RSQF_OK) throw std::runtime_error(rsqf_last_error());
}

struct Free {
    void operator()(rsqf_cqf *filter) const { rsqf_cqf_free(filter); }
    void operator()(rsqf_exact *filter) const { rsqf_exact_free(filter); }
    void operator()(rsqf_iter *iter) const { rsqf_iter_free(iter); }
};

// Calls a constructor, and owns what it makes.
template <class Handle, class Constructor, class... Arguments>
std::unique_ptr<Handle, Free> make(Constructor constructor, Arguments... arguments) {
    Handle *handle;
    check(constructor(arguments..., &handle));
    return std::unique_ptr<Handle, Free>(handle);
}

template <class Handle, class Info, class ToBytes>
void save(const char *path, const Handle *filter, Info get_info, ToBytes to_bytes) {
    rsqf_info info;
    check(get_info(filter, &info));
    std::string bytes(info.stored_len, '\0');
    check(to_bytes(filter, bytes.data(), bytes.size()));
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
        throw std::runtime_error(std::string("cannot write ") + path);
    }
}

}  // namespace

int main(int argc, char **argv) try {
    if (argc != 3) throw std::runtime_error("usage: counting WORDS_FILE LENGTHS_FILE < TEXT");

    const std::vector<std::string> text(std::istream_iterator<std::string>(std::cin), {});
    std::vector<rsqf_key> keys;
    std::vector<uint64_t> sizes;
    for (const auto &word : text) {
        keys.push_back({word.data(), word.size()});
        sizes.push_back(word.size());
    }

    auto words = make<rsqf_cqf>(rsqf_cqf_new, keys.size(), 0.001);
    check(rsqf_cqf_add_many(words.get(), keys.data(), keys.size()));
    uint64_t count;
    check(rsqf_cqf_count(words.get(), "the", 3, &count));
    std::cout << "\"the\": at most " << count << " of " << text.size() << " words\n";

    auto lengths = make<rsqf_exact>(rsqf_exact_new, 32u, 0u);
    check(rsqf_exact_add_many(lengths.get(), sizes.data(), sizes.size()));
    std::map<uint64_t, uint64_t> sorted;
    auto iter = make<rsqf_iter>(rsqf_exact_iter, lengths.get());
    rsqf_entry entries[16];
    for (size_t got = std::size(entries); got == std::size(entries);) {
        check(rsqf_iter_next(iter.get(), entries, std::size(entries), &got));
        for (size_t i = 0; i < got; i++) sorted[entries[i].key] = entries[i].count;
    }
    std::cout << "words by length:";
    for (auto [length, times] : sorted) std::cout << ' ' << length << '=' << times;
    std::cout << '\n';

    save(argv[1], words.get(), rsqf_cqf_info, rsqf_cqf_to_bytes);
    save(argv[2], lengths.get(), rsqf_exact_info, rsqf_exact_to_bytes);
} catch (const std::exception &error) {
    std::cerr << "counting: " << error.what() << '\n';
    return 1;
}
